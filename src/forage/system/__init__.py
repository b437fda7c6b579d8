"""The only package that opens sockets or starts processes."""

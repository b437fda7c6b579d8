"""Which certificate authorities libcurl trusts."""

import os
import ssl
import sys
from contextlib import suppress
from functools import cache
from hashlib import sha256
from pathlib import Path

import certifi
from curl_cffi.const import CurlOpt
from curl_cffi.curl import DEFAULT_CACERT, Curl

from forage.system.files import write_atomic

# CURLSSLOPT_NATIVE_CA. Not for Windows: under Wine, at least, it accepts a certificate from any issuer.
_ASK_MACOS = 16
# Where Debian, Fedora and SUSE gather the authorities that the administrator has added.
_LINUX_BUNDLES = (
    "/etc/ssl/certs/ca-certificates.crt",
    "/etc/pki/ca-trust/extracted/pem/tls-ca-bundle.pem",
    "/etc/ssl/ca-bundle.pem",
)


def set_trust(curl: Curl, ca_file: str) -> None:
    """Those in `ca_file` alone, or without one, the system's."""
    for option in (CurlOpt.CAINFO, CurlOpt.PROXY_CAINFO):
        curl.setopt(option, _for_libcurl(ca_file or _default_bundle()))
    for option in (CurlOpt.SSL_OPTIONS, CurlOpt.PROXY_SSL_OPTIONS):
        curl.setopt(option, _ASK_MACOS if sys.platform == "darwin" and not ca_file else 0)


@cache
def _default_bundle() -> str:
    if sys.platform == "win32":
        # With no room for the file, public sites still work.
        with suppress(OSError):
            return _with_windows_roots(Path(DEFAULT_CACERT))
    # A Python from uv or conda may not know the system's bundle, and brings Mozilla's list instead.
    if sys.platform == "linux" and DEFAULT_CACERT in (certifi.where(), f"{sys.base_prefix}/ssl/cert.pem"):
        return next((path for path in _LINUX_BUNDLES if Path(path).is_file()), DEFAULT_CACERT)
    return DEFAULT_CACERT


if sys.platform == "win32":

    def _with_windows_roots(public: Path) -> str:
        """Windows downloads public roots only as its own programs meet them, so its store is not enough."""
        from platformdirs import user_cache_path

        barred = {der for der, _, _ in ssl.enum_certificates("Disallowed")}
        roots = sorted(
            der
            for der, kind, purposes in ssl.enum_certificates("ROOT")
            if kind == "x509_asn" and (purposes is True or ssl.Purpose.SERVER_AUTH.oid in (purposes or ()))
        )
        bundle, checker = public.read_bytes(), ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
        for der in (der for der in roots if der not in barred):
            # One malformed certificate would make the whole file unreadable.
            with suppress(ssl.SSLError):
                checker.load_verify_locations(cadata=der)
                bundle += b"\n" + ssl.DER_cert_to_PEM_cert(der).encode()
        # Named by its content, since another forage may have an earlier one open.
        path = user_cache_path("forage", appauthor=False) / f"roots-{sha256(bundle).hexdigest()[:16]}.pem"
        if not path.exists():
            write_atomic(path, bundle)
        return str(path)


def _for_libcurl(path: str) -> bytes:
    """On Windows it takes paths in the ANSI code page, whatever Python's mode. A short name fits any."""
    if sys.platform == "win32" and not path.isascii():
        import ctypes

        short = ctypes.create_unicode_buffer(32768)
        ctypes.windll.kernel32.GetShortPathNameW(path, short, len(short))
        return (short.value or path).encode("mbcs", "replace")
    return os.fsencode(path)

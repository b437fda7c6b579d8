"""The part of turbohtml that forage uses, over Lexbor's parser. For Intel Macs and Windows on Arm."""

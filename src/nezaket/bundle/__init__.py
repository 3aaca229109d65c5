"""The model format: a folder with a manifest and checksummed files. Nothing is ever unpickled."""

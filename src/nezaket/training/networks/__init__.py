"""The torch networks, and the vocabularies that feed them."""

"""Use and judge an encoder from the Hugging Face hub or a folder."""

from nezaket.encoders.embedding import Encoder
from nezaket.encoders.masks import MaskFiller
from nezaket.encoders.probing import probe
from nezaket.encoders.vector_files import embed_files
from nezaket.encoders.zero_shot import ZeroShot

__all__ = ["Encoder", "MaskFiller", "ZeroShot", "embed_files", "probe"]

"""Write a RoBERTa of two narrow layers with random weights, for the tests of transformers.

python scripts/make_tiny_base.py tests/fixtures/tiny-base

Saved models hold the hashes of these files, so the committed ones are never written again.
"""

import sys
from pathlib import Path

import torch
from tokenizers import ByteLevelBPETokenizer
from transformers import RobertaConfig, RobertaModel

SAMPLE = Path(__file__).parent.parent / "tests" / "fixtures" / "sample.txt"


def main() -> None:
    folder = Path(sys.argv[1])
    folder.mkdir()
    tokenizer = ByteLevelBPETokenizer()
    tokenizer.train([str(SAMPLE)], vocab_size=300, min_frequency=1, special_tokens=["<s>", "<pad>", "</s>"])
    tokenizer.save(str(folder / "tokenizer.json"), pretty=False)

    torch.manual_seed(0)
    config = RobertaConfig(
        vocab_size=tokenizer.get_vocab_size(),
        hidden_size=32,
        num_hidden_layers=2,
        num_attention_heads=2,
        intermediate_size=48,
        max_position_embeddings=66,
        type_vocab_size=1,
        # Large enough for attention to differ from an average.
        initializer_range=0.2,
    )
    RobertaModel(config, add_pooling_layer=False).save_pretrained(folder)


if __name__ == "__main__":
    main()

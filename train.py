"""`python train.py tagger|tracker …` is `dialotope train …`. This is the file to give to `accelerate launch`."""

import sys

from dialotope.cli import main

if __name__ == "__main__":
    main(["train", *sys.argv[1:]])

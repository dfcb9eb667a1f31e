"""Words of other scripts as people type them in Latin letters, for `train_identifier.py`."""

import random
import re
import unicodedata

from anyascii import anyascii

#: The vowels of Indic scripts, by the ends of their names in Unicode.
VOWELS = {"AA": "a aa", "II": "i ee", "UU": "u oo", "EE": "e", "OO": "o", "VOCALIC R": "ri"}
#: Consonants that are not typed as Unicode names them.
CONSONANTS = {
    "c": "ch",
    "ch": "chh",
    "tt": "t",
    "tth": "th",
    "dd": "d",
    "ddh": "dh",
    "ss": "sh",
    "ph": "ph f",
}
CONSONANTS |= {"nn": "n", "nnn": "n", "ng": "n", "ny": "n", "v": "v w", "rr": "r", "ll": "l", "lll": "zh"}


def indic(word: str, choose: random.Random) -> str:
    """Unicode names the letters of all Indic scripts alike."""
    typed = ""
    for character in word:
        name = unicodedata.name(character, "").partition(" ")[2]
        sound = name.removeprefix("VOWEL SIGN ").removeprefix("LETTER ").removeprefix("CANDRA ")
        if name.startswith("VOWEL SIGN") or name == "SIGN VIRAMA":
            typed = typed.removesuffix("_")
        if name.startswith("VOWEL SIGN") or (name.startswith("LETTER") and sound[0] in "AEIOU"):
            typed += choose.choice(VOWELS.get(sound, sound.lower()).split())
        elif name.startswith("LETTER"):
            # The underscore is the vowel that a consonant has of itself.
            consonant = sound.lower().removesuffix("a")
            typed += choose.choice(CONSONANTS.get(consonant, consonant).split()) + "_"
        elif name in ("SIGN ANUSVARA", "SIGN CANDRABINDU"):
            typed += choose.choice(["n", "n", ""])
    if not unicodedata.name(word[0], "").startswith("TAMIL"):
        # That vowel is silent at a word's end, and between two syllables that have their own.
        typed = re.sub(r"(?<=...)_$|(?<=^.)_$", "", typed)
        typed = re.sub(r"([aeiou_][^aeiou_]h?)_(?=[^aeiou_]h?[aeiou])", r"\1", typed)
    return typed.replace("_", "o" if unicodedata.name(word[0], "").startswith("BENGALI") else "a")


def romanised(word: str, choose: random.Random) -> str:
    if "\u0900" <= word[0] <= "\u0dff":
        return indic(word, choose)
    if "\u3040" <= word[0] <= "\u9fff" and any("\u3040" <= character <= "\u30ff" for character in word):
        # Only kana tell their sound.
        return anyascii(word).lower() if max(word) <= "\u30ff" else ""
    return re.sub("[^a-z]", "", anyascii(word).lower())

"""Small trees, written on one line."""

import deprs


def tree(text, language=None):
    """From words such as `saw/VERB/0/root`, each optionally with `/lemma`, `/feats` and `/B-ORG` after it."""
    words = [[*word.split("/"), "", "", ""][:7] for word in text.split()]
    forms, upos, heads, deprels, lemmas, feats, entities = zip(*words, strict=True)
    sentence = deprs.Sentence(
        forms,
        upos=upos,
        heads=map(int, heads),
        deprels=deprels,
        lemmas=[lemma or form.lower() for form, lemma in zip(forms, lemmas, strict=True)],
        feats=[cell or None for cell in feats],
    )
    if any(entities):
        sentence.misc = [f"NER={tag or 'O'}" for tag in entities]
    if language:
        sentence.language = language
    return sentence


def random_tree(rng, forms, labels, most_words=7):
    """Any tree, crossing arcs and all."""
    count = rng.randint(1, most_words)
    order = rng.sample(range(1, count + 1), count)
    heads = {id: rng.choice(order[:place] or [0]) for place, id in enumerate(order)}
    ids = sorted(heads)
    return deprs.Sentence(
        rng.choices(forms, k=count),
        lemmas=rng.choices([*forms, None], k=count),
        upos=rng.choices(["NOUN", "VERB", "ADP"], k=count),
        feats=rng.choices([None, "Number=Sing", "Number=Plur|PronType=Rel", "Voice=Pass"], k=count),
        heads=[heads[id] for id in ids],
        deprels=[rng.choice(labels) if heads[id] else "root" for id in ids],
    )

"""Triples, from trees that are given, so that no model's mistake is tested."""
# ruff: noqa: E501, SIM905

import random

import pytest
from support import succeed
from trees import random_tree, tree

import deprs

ACCORDING = "According/VERB/3/case/accord to/ADP/1/fixed Bo/PROPN/5/obl Al/PROPN/5/nsubj lied/VERB/0/root"
INVERTED = "Had/AUX/3/aux/have Al/PROPN/3/nsubj run/VERB/6/advcl Bo/PROPN/6/nsubj had/AUX/6/aux/have lost/VERB/0/root"
CASES = {
    "The/DET/2/det cat/NOUN/3/nsubj picked/VERB/0/root it/PRON/3/obj up/ADP/3/compound:prt": [
        "'The cat', 'picked up', 'it'"
    ],
    "It/PRON/4/nsubj:pass was/AUX/4/aux:pass not/PART/4/advmod eaten/VERB/0/root by/ADP/6/case Al/PROPN/4/obl:agent": [
        "'Al', 'eaten', 'It', negated=True"
    ],
    "Al/PROPN/3/nsubj:pass was/AUX/3/aux:pass born/VERB/0/root in/ADP/5/case Rome/PROPN/3/obl": [
        "'Al', 'was born in', 'Rome', passive=True"
    ],
    "It/PRON/3/nsubj:pass was/AUX/3/aux:pass cut/VERB/0/root and/CCONJ/5/cc sewn/VERB/3/conj by/ADP/7/case Al/PROPN/5/obl:agent": [
        "'Al', 'cut', 'It'",
        "'Al', 'sewn', 'It'",
    ],
    "Al/PROPN/4/nsubj and/CCONJ/3/cc Bo/PROPN/1/conj sell/VERB/0/root tea/NOUN/4/obj or/CCONJ/7/cc jam/NOUN/5/conj": [
        f"'{who}', 'sell', '{what}', qualifier='or'" for who in ("Al", "Bo") for what in ("tea", "jam")
    ],
    "Al/PROPN/2/nsubj refused/VERB/0/root/refuse to/PART/4/mark pay/VERB/2/xcomp": [
        "'Al', 'refused', 'to pay'",
        "'Al', 'pay', None, negated=True, qualifier='refused'",
    ],
    "Al/PROPN/2/nsubj told/VERB/0/root/tell Bo/PROPN/2/iobj to/PART/5/mark pay/VERB/2/xcomp": [
        "'Al', 'told', 'Bo to pay'",
        "'Bo', 'pay', None, qualifier='told'",
    ],
    "cars/NOUN/0/root that/PRON/4/obj//PronType=Dem,Rel Al/PROPN/4/nsubj sold/VERB/1/acl": [
        "'Al', 'sold', 'cars'"
    ],
    "cars/NOUN/0/root which/PRON/4/obj//Case=Acc Al/PROPN/4/nsubj sold/VERB/1/acl:relcl": [
        "'Al', 'sold', 'cars'"
    ],
    "Roads/NOUN/3/nsubj very/ADV/3/advmod icy/ADJ/0/root": ["'Roads', 'is', 'very icy'"],
    "songs/NOUN/0/root Al/PROPN/3/nsubj calls/VERB/1/acl:relcl hits/NOUN/3/xcomp": [
        "'Al', 'calls', 'songs hits'"
    ],
    "Al/PROPN/4/nsubj and/CCONJ/3/cc Bo/PROPN/5/compound met/VERB/0/root us/PRON/4/obj": [],
    "It/PRON/2/nsubj made/VERB/0/root Al/PROPN/2/obj sad/ADJ/2/xcomp": ["'It', 'made', 'Al sad'"],
    "Men/NOUN/4/nsubj who/PRON/3/nsubj//PronType=Rel smoke/VERB/1/acl:relcl cough/VERB/0/root": [
        "'Men', 'smoke', None",
        "'Men who smoke', 'cough', None",
    ],
    "Al/PROPN/6/nsubj ,/PUNCT/4/punct a/DET/4/det vet/NOUN/1/appos ,/PUNCT/4/punct left/VERB/0/root": [
        "'Al', 'is', 'a vet'",
        "'Al', 'left', None",
    ],
    "town/NOUN/0/root in/ADP/3/case which/PRON/5/obl//PronType=Rel Al/PROPN/5/nsubj lives/VERB/1/acl:relcl": [
        "'Al', 'lives in', 'town'"
    ],
    "It/PRON/4/nsubj is/AUX/4/cop not/PART/4/advmod red/ADJ/0/root but/CCONJ/6/cc blue/ADJ/4/conj": [
        "'It', 'is not', 'red', negated=True",
        "'It', 'is', 'blue'",
    ],
    "Al/PROPN/4/nsubj is/AUX/4/cop in/ADP/4/case Rome/PROPN/0/root ?/PUNCT/4/punct": [
        "'Al', 'is in', 'Rome', qualifier='?'"
    ],
    "Al/PROPN/3/nsubj never/ADV/3/advmod eats/VERB/0/root or/CCONJ/5/cc drinks/VERB/3/conj": [
        "'Al', 'never eats', None, negated=True",
        "'Al', 'drinks', None, negated=True",
    ],
    "Al/PROPN/4/nsubj not/PART/4/advmod only/ADV/4/advmod sings/VERB/0/root": [
        "'Al', 'not only sings', None"
    ],
    "No/DET/2/det dog/NOUN/3/nsubj barked/VERB/0/root": ["'No dog', 'barked', None, negated=True"],
    "Al/PROPN/2/nsubj took/VERB/0/root/take care/NOUN/2/obj of/ADP/5/case Bo/PROPN/2/obl": [
        "'Al', 'took care of', 'Bo'",
    ],
    "Al/PROPN/2/nsubj chose/VERB/0/root between/ADP/4/case A/X/2/obl and/CCONJ/6/cc B/X/4/conj": [
        "'Al', 'chose between', 'A and B'"
    ],
    "Trouble/NOUN/4/nsubj:outer is/AUX/4/cop it/PRON/4/nsubj leaks/VERB/0/root": [
        "'Trouble', 'is', 'it leaks'",
        "'it', 'leaks', None",
    ],
    "Al/PROPN/2/nsubj gave/VERB/0/root Bo/PROPN/2/iobj tea/NOUN/2/obj": [
        "'Al', 'gave Bo', 'tea'",
    ],
    "Fog/NOUN/2/nsubj kept/VERB/0/root us/PRON/2/obj from/SCONJ/5/mark leaving/VERB/2/advcl": [
        "'Fog', 'kept', 'us from leaving'"
    ],
    "It/PRON/4/nsubj:pass has/AUX/4/aux/have been/AUX/4/aux:pass sold/VERB/0/root": [
        "'It', 'has been sold', None, passive=True"
    ],
    "Al/PROPN/2/nsubj stopped/VERB/0/root/stop to/PART/4/mark eat/VERB/2/xcomp": [
        "'Al', 'stopped', 'to eat'",
    ],
    "Al/PROPN/3/nsubj allegedly/ADV/3/advmod lied/VERB/0/root": [
        "'Al', 'allegedly lied', None, qualifier='allegedly'"
    ],
    "Al/PROPN/2/nsubj lied/VERB/0/root ,/PUNCT/5/punct Bo/PROPN/5/nsubj said/VERB/2/parataxis/say": [
        "'Al', 'lied', None, qualifier='said'",
        "'Bo', 'said', 'Al lied'",
    ],
    ACCORDING: ["'Al', 'lied', None, qualifier='According'"],
    INVERTED: ["'Al', 'Had run', None, qualifier='Had'", "'Bo', 'had lost', None, qualifier='Had'"],
    "At/ADP/3/case no/DET/3/det time/NOUN/6/obl did/AUX/6/aux Al/PROPN/6/nsubj pay/VERB/0/root": [
        "'Al', 'did pay', None, negated=True"
    ],
    "In/ADP/3/case no/DET/3/det time/NOUN/5/obl Al/PROPN/5/nsubj paid/VERB/0/root": ["'Al', 'paid', None"],
    "Al/PROPN/4/nsubj is/AUX/4/cop the/DET/4/det head/NOUN/0/root of/ADP/6/case Acme/PROPN/4/nmod ,/PUNCT/9/punct a/DET/9/det firm/NOUN/6/appos": [
        "'Al', 'is', 'the head of Acme'",
        "'Acme', 'is', 'a firm'",
    ],
    "Sadly/ADV/3/advmod ,/PUNCT/1/punct cats/NOUN/4/nsubj bite/VERB/0/root": ["'cats', 'bite', None"],
    "It/PRON/2/nsubj seems/VERB/0/root be/AUX/4/cop tea/NOUN/2/xcomp and/CCONJ/6/cc jam/NOUN/4/conj": [
        "'It', 'seems be', 'tea'",
        "'It', 'seems be', 'jam'",
    ],
    "It/PRON/3/nsubj:pass is/AUX/3/aux:pass used/VERB/0/root/use to/PART/5/mark cut/VERB/3/xcomp": [
        "'It', 'is used', 'to cut', passive=True",
    ],
    "Al/PROPN/2/nsubj built/VERB/0/root a/DET/5/det “/PUNCT/5/punct boat/NOUN/2/obj ./PUNCT/2/punct ”/PUNCT/2/punct": [
        "'Al', 'built', 'a “ boat . ”'"
    ],
    "Al/PROPN/3/nsubj has/AUX/3/aux/have voted/VERB/0/root to/PART/5/mark pass/VERB/3/xcomp it/PRON/5/obj in/ADP/8/case May/PROPN/5/obl": [
        "'Al', 'has voted to pass', 'it in May'"
    ],
    "in/ADP/2/case May/PROPN/4/obl Al/PROPN/4/nsubj sold/VERB/0/root tea/NOUN/4/obj": [
        "'Al', 'sold tea in', 'May'",
        "'Al', 'sold', 'tea'",
    ],
    "Not/PART/2/advmod all/DET/3/det dogs/NOUN/4/nsubj bite/VERB/0/root": [
        "'Not all dogs', 'bite', None, qualifier='Not'"
    ],
    "Few/ADJ/2/amod dogs/NOUN/3/nsubj bite/VERB/0/root": ["'Few dogs', 'bite', None, qualifier='Few'"],
    "A/DET/3/det few/ADJ/3/amod dogs/NOUN/4/nsubj bite/VERB/0/root": ["'A few dogs', 'bite', None"],
    "Al/PROPN/3/nsubj hasnt/AUX/3/aux paid/VERB/0/root": ["'Al', 'hasnt paid', None, negated=True"],
    "Al/PROPN/4/nsubj did/AUX/4/aux n´t/PART/4/advmod pay/VERB/0/root": [
        "'Al', 'did n´t pay', None, negated=True"
    ],
    "Al/PROPN/2/nsubj said/VERB/0/root/say it/PRON/4/nsubj fell/VERB/2/ccomp and/CCONJ/8/cc that/SCONJ/8/mark Bo/PROPN/8/nsubj ran/VERB/2/conj": [
        "'Al', 'said', 'it fell'",
        "'it', 'fell', None, qualifier='said'",
        "'Bo', 'ran', None, qualifier='said'",
    ],
    "Al/PROPN/4/nsubj and/CCONJ/3/cc Bo/PROPN/1/conj won/VERB/0/root gold/NOUN/4/obj and/CCONJ/7/cc tin/NOUN/5/conj respectively/ADV/4/advmod": [
        "'Al', 'won', 'gold'",
        "'Bo', 'won', 'tin'",
    ],
    "Fox/PROPN/6/nsubj &/CCONJ/3/cc Hale/PROPN/1/conj and/CCONJ/5/cc Bo/PROPN/1/conj won/VERB/0/root": [
        "'Fox & Hale', 'won', None",
        "'Bo', 'won', None",
    ],
    "Al/PROPN/3/nsubj will/AUX/3/aux pay/VERB/0/root once/SCONJ/6/mark it/PRON/6/nsubj works/VERB/3/advcl//Tense=Pres": [
        "'Al', 'will pay', 'once it works', qualifier='will'",
        "'it', 'works', None, qualifier='once'",
    ],
    "Al/PROPN/3/nsubj could/AUX/3/aux pay/VERB/0/root once/SCONJ/6/mark it/PRON/6/nsubj sold/VERB/3/advcl//Tense=Past": [
        "'Al', 'could pay', 'once it sold', qualifier='could'",
        "'it', 'sold', None",
    ],
    "Nobody/PRON/4/nsubj who/PRON/3/nsubj//PronType=Rel smokes/VERB/1/acl:relcl wins/VERB/0/root": [
        "'Nobody who smokes', 'wins', None, negated=True"
    ],
    "Buy/VERB/0/root//Mood=Imp a/DET/3/det//Definite=Ind car/NOUN/1/obj that/PRON/5/nsubj//PronType=Rel flies/VERB/3/acl:relcl": [
        "'a car', 'flies', None, qualifier='Buy'"
    ],
    "Fox/PROPN/4/nsubj and/CCONJ/3/cc Hale/PROPN/1/conj sells/VERB/0/root//Number=Sing|Tense=Pres tea/NOUN/4/obj": [
        "'Fox and Hale', 'sells', 'tea'"
    ],
    "town/NOUN/0/root where/ADV/4/advmod//PronType=Rel Al/PROPN/4/nsubj lives/VERB/1/acl:relcl": [
        "'Al', 'lives in', 'town'"
    ],
    "Judge/PROPN/2/nmod:desc Kim/PROPN/0/root": ["'Kim', 'is', 'Judge'"],
    "Mr/PROPN/2/nmod:desc Kim/PROPN/0/root": [],
    "Al/PROPN/2/nsubj left/VERB/0/root ,/PUNCT/6/punct roofs/NOUN/6/nsubj:pass were/AUX/6/aux:pass added/VERB/2/parataxis/add": [
        "'Al', 'left', None",
        "'roofs', 'were added', None, passive=True",
    ],
    "Close/VERB/0/root it/PRON/1/obj": [],
    "Judges/PROPN/2/nmod:desc//Number=Plur Kim/PROPN/0/root and/CCONJ/4/cc Lee/PROPN/2/conj": [],
    "In/ADP/2/case spring/NOUN/4/obl it/PRON/4/nsubj depends/VERB/0/root on/ADP/6/case rain/NOUN/4/obl": [
        "'it', 'depends on rain in', 'spring'",
        "'it', 'depends on', 'rain'",
    ],
    "barn/NOUN/0/root whose/PRON/3/nmod:poss//Poss=Yes|PronType=Rel roof/NOUN/4/nsubj leaks/VERB/1/acl:relcl": [
        "'barn whose roof', 'leaks', None"
    ],
    "data/NOUN/6/nsubj that/PRON/4/obl//PronType=Rel it/PRON/4/nsubj points/VERB/1/acl:relcl to/ADP/2/case moved/VERB/0/root": [
        "'it', 'points to', 'data'",
        "'data that it points to', 'moved', None",
    ],
    "It/PRON/3/nsubj:pass is/AUX/3/aux:pass referred/VERB/0/root to/ADP/3/obl as/ADP/6/case gum/NOUN/3/obl": [
        "'It', 'is referred to as', 'gum', passive=True"
    ],
    "Al/PROPN/2/nsubj acts/VERB/0/root as/SCONJ/6/mark though/SCONJ/3/fixed he/PRON/6/nsubj won/VERB/2/advcl": [
        "'Al', 'acts', 'as though he won'",
        "'he', 'won', None, qualifier='though'",
    ],
    "Is/VERB/0/root there/PRON/1/expl a/DET/4/det//Definite=Ind bus/NOUN/1/nsubj serving/VERB/4/acl//VerbForm=Part Ely/PROPN/5/obj ?/PUNCT/1/punct": [
        "'a bus serving Ely', 'Is there', None, qualifier='?'",
        "'a bus', 'serving', 'Ely', qualifier='?'",
    ],
    "Kim/PROPN/4/nsubj et/CCONJ/3/cc al./PROPN/1/conj study/VERB/0/root bees/NOUN/4/obj etc./NOUN/5/conj": [
        "'Kim et al.', 'study', 'bees'"
    ],
    "As/SCONJ/3/mark Al/PROPN/3/nsubj hoped/VERB/5/advcl/hope it/PRON/5/nsubj won/VERB/0/root": [
        "'it', 'won', None"
    ],
    "changes/NOUN/0/root planned/VERB/1/acl//VerbForm=Part|Voice=Pass": [],
    "It/PRON/5/nsubj:pass is/AUX/5/aux to/PART/5/mark be/AUX/5/aux:pass sold/VERB/0/root": [
        "'It', 'is to be sold', None, passive=True, qualifier='to'"
    ],
    "Al/PROPN/2/nsubj sells/VERB/0/root tea/NOUN/2/obj and/CCONJ/5/cc jam/NOUN/3/conj or/CCONJ/7/cc figs/NOUN/5/conj": [
        "'Al', 'sells', 'tea'",
        "'Al', 'sells', 'jam', qualifier='or'",
        "'Al', 'sells', 'figs', qualifier='or'",
    ],
    "truck/NOUN/2/compound maker/NOUN/4/nsubj Acme/PROPN/2/appos///B-ORG grew/VERB/0/root": [
        "'Acme', 'is', 'truck maker'",
        "'Acme', 'grew', None",
    ],
    "giant/NOUN/3/compound Acme/PROPN/3/compound///B-ORG Oil/PROPN/4/nsubj///I-ORG grew/VERB/0/root": [
        "'Acme Oil', 'is', 'giant'",
        "'Acme Oil', 'grew', None",
    ],
    "Al/PROPN/2/nsubj earned/VERB/0/root $/SYM/2/obj 5/NUM/3/nummod ,/PUNCT/8/punct or/CCONJ/8/cc 2/NUM/8/nummod %/SYM/3/conj": [
        "'Al', 'earned', '$ 5'"
    ],
    "It/PRON/2/nsubj costs/VERB/0/root $/SYM/2/obj 5/NUM/3/nummod or/CCONJ/6/cc $/SYM/3/conj 9/NUM/6/nummod": [
        "'It', 'costs', '$ 5', qualifier='or'",
        "'It', 'costs', '$ 9', qualifier='or'",
    ],
    "Based/VERB/6/advcl/base/VerbForm=Part on/ADP/3/case polls/NOUN/1/obl ,/PUNCT/1/punct Al/PROPN/6/nsubj won/VERB/0/root": [
        "'Al', 'won', None"
    ],
    "Compared/VERB/3/case/compare with/ADP/1/fixed Bo/PROPN/5/obl Al/PROPN/5/nsubj won/VERB/0/root": [
        "'Al', 'won', None"
    ],
    "By/ADP/3/case the/DET/3/det way/NOUN/5/obl Al/PROPN/5/nsubj won/VERB/0/root": ["'Al', 'won', None"],
    "Acme/PROPN/7/compound (/PUNCT/3/punct NYSE/NOUN/1/appos :/PUNCT/5/punct ACM/PROPN/3/appos )/PUNCT/3/punct shares/NOUN/8/nsubj rose/VERB/0/root": [
        "'Acme shares', 'rose', None"
    ],
    "Sales/NOUN/2/nsubj rose/VERB/0/root 5/NUM/4/nummod %/SYM/2/obj ,/PUNCT/6/punct beating/VERB/4/acl//VerbForm=Ger hopes/NOUN/6/obj": [
        "'Sales', 'rose', '5 %'",
        "'Sales', 'beating', 'hopes'",
    ],
    "For/ADP/2/case me/PRON/5/obl ,/PUNCT/2/punct it/PRON/5/nsubj helped/VERB/0/root": [
        "'it', 'helped', None"
    ],
    "It/PRON/2/nsubj leaks/VERB/0/root when/ADV/5/advmod it/PRON/5/nsubj rains/VERB/2/advcl//Tense=Pres": [
        "'It', 'leaks', 'when it rains', qualifier='when'",
        "'it', 'rains', None, qualifier='when'",
    ],
    "Al/PROPN/2/nsubj asked/VERB/0/root/ask who/PRON/4/nsubj//PronType=Int paid/VERB/2/ccomp": [
        "'Al', 'asked', 'who paid'"
    ],
    "Al/PROPN/2/nsubj noted/VERB/0/root/note :/PUNCT/2/punct it/PRON/5/nsubj leaks/VERB/2/parataxis": [
        "'Al', 'noted', 'it leaks'",
        "'it', 'leaks', None, qualifier='noted'",
    ],
    "It/PRON/2/nsubj left/VERB/0/root Al/PROPN/2/obj and/CCONJ/5/cc Bo/PROPN/3/conj sad/ADJ/2/xcomp": [
        "'It', 'left', 'Al sad'",
        "'It', 'left', 'Bo sad'",
    ],
    "coast/NOUN/0/root of/ADP/3/case Maine/PROPN/1/nmod///B-LOC ,/PUNCT/5/punct USA/PROPN/1/appos///B-LOC": [],
    "It/PRON/2/nsubj read/VERB/0/root :/PUNCT/2/punct “/PUNCT/6/punct Al/PROPN/6/nsubj lied/VERB/2/parataxis": [
        "'It', 'read', 'Al lied'",
        "'Al', 'lied', None, qualifier='read'",
    ],
    "Al/PROPN/3/nsubj never/ADV/3/advmod saw/VERB/0/root any/DET/5/det//PronType=Ind harm/NOUN/3/obj that/PRON/7/nsubj//PronType=Rel lasted/VERB/5/acl:relcl": [
        "'Al', 'never saw', 'any harm that lasted', negated=True",
    ],
    "We/PRON/2/nsubj came/VERB/6/ccomp and/CCONJ/4/cc paid/VERB/2/conj Al/PROPN/6/nsubj said/VERB/0/root/say today/NOUN/6/obl": [
        "'We', 'came', None, qualifier='said'",
        "'We', 'paid', None, qualifier='said'",
        "'Al', 'said', 'We came and paid'",
    ],
    "It/PRON/6/nsubj ,/PUNCT/4/punct Al/PROPN/4/nsubj said/VERB/6/parataxis/say ,/PUNCT/4/punct leaks/VERB/0/root": [
        "'Al', 'said', 'It leaks'",
        "'It', 'leaks', None, qualifier='said'",
    ],
    "It/PRON/2/nsubj leaks/VERB/3/ccomp said/VERB/0/root/say mayor/NOUN/3/obj Lee/PROPN/3/nsubj///B-PER": [
        "'It', 'leaks', None, qualifier='said'",
        "'Lee', 'said', 'It leaks'",
        "'Lee', 'is', 'mayor'",
    ],
    "Al/PROPN/2/nsubj confirmed/VERB/0/root talks/NOUN/2/obj ended/VERB/2/ccomp//VerbForm=Fin": [
        "'Al', 'confirmed', 'talks ended'",
        "'talks', 'ended', None, qualifier='confirmed'",
    ],
    "bikes/NOUN/0/root//Number=Plur on/ADP/3/case it/NOUN/1/nmod//Number=Sing which/PRON/5/nsubj//PronType=Rel moves/VERB/1/acl:relcl//Number=Sing|Tense=Pres": [
        "'it', 'moves', None"
    ],
    "It/PRON/3/nsubj must/AUX/3/aux rest/VERB/0/root and/CCONJ/6/cc be/AUX/6/aux:pass//VerbForm=Inf fed/VERB/3/conj": [
        "'It', 'must rest', None, qualifier='must'",
        "'It', 'be fed', None, passive=True, qualifier='must'",
    ],
    "Pay/NOUN/2/nsubj fell/VERB/0/root rather/ADV/5/cc than/ADP/3/fixed rose/VERB/2/conj": [
        "'Pay', 'fell', None"
    ],
    "if/SCONJ/5/mark aim/NOUN/5/nsubj:outer is/AUX/5/cop to/PART/5/mark win/VERB/0/root": [
        "'aim', 'is', 'to win', qualifier='if'"
    ],
    "It/PRON/3/nsubj:pass was/AUX/3/aux:pass won/VERB/0/root by/ADP/5/case Al/PROPN/3/obl:agent///B-PER from/ADP/7/case Peru/PROPN/3/obl": [
        "'Al', 'won', 'It'"
    ],
    "Al/PROPN/2/nsubj said/VERB/0/root/say/Tense=Past it/PRON/4/nsubj leaks/VERB/2/ccomp//Tense=Pres and/CCONJ/6/cc wastes/VERB/2/conj//Tense=Pres oil/NOUN/6/obj": [
        "'Al', 'said', 'it leaks'",
        "'it', 'leaks', None, qualifier='said'",
    ],
    "It/PRON/2/nsubj fell/VERB/0/root ,/PUNCT/5/punct I/PRON/5/nsubj think/VERB/2/parataxis ,/PUNCT/7/punct today/NOUN/5/obj": [
        "'It', 'fell', None"
    ],
    "In/ADP/2/case May/PROPN/6/obl and/CCONJ/4/cc June/PROPN/2/conj Al/PROPN/6/nsubj paid/VERB/0/root 5/NUM/8/nummod euros/NOUN/6/obj/euro": [
        "'Al', 'paid 5 euros in', 'May and June'",
        "'Al', 'paid', '5 euros'",
    ],
    "Helping/VERB/4/advcl//VerbForm=Ger farms/NOUN/1/obj Rain/NOUN/4/nsubj fell/VERB/0/root": [
        "'Rain', 'fell', None"
    ],
    "those/PRON/0/root//PronType=Dem who/PRON/3/nsubj//PronType=Rel pay/VERB/1/acl:relcl": [],
    "Pay/NOUN/3/nsubj tea/NOUN/3/nsubj fell/VERB/0/root": [],
    "anyone/PRON/0/root//PronType=Ind who/PRON/3/nsubj//PronType=Rel pays/VERB/1/acl:relcl": [],
    "plans/NOUN/0/root Al/PROPN/3/nsubj says/VERB/1/acl:relcl/say failed/VERB/3/ccomp": [
        "'plans', 'failed', None, qualifier='says'"
    ],
    "Al/PROPN/2/nsubj left/VERB/0/root with/SCONJ/5/mark eyes/NOUN/5/nsubj open/ADJ/2/advcl": [
        "'Al', 'left', 'with eyes open'"
    ],
    "mayor/NOUN/0/root of/ADP/3/case Leeds/PROPN/1/nmod///B-LOC ,/PUNCT/6/punct a/DET/6/det city/NOUN/1/appos": [],
    "Al/PROPN/2/nsubj said/VERB/0/root/say it/PRON/4/nsubj leaks/VERB/2/ccomp ,/PUNCT/6/punct wasting/VERB/2/advcl//VerbForm=Ger oil/NOUN/6/obj": [
        "'Al', 'said', 'it leaks'",
        "'it', 'leaks', None, qualifier='said'",
    ],
    "Image/NOUN/0/root :/PUNCT/3/punct Al/PROPN/1/appos": [],
    "Bo/PROPN/3/nsubj:pass was/AUX/3/aux:pass given/VERB/0/root tea/NOUN/3/obj by/ADP/6/case Al/PROPN/3/obl:agent": [
        "'Al', 'given Bo', 'tea'"
    ],
}


@pytest.mark.parametrize("words", CASES, ids=lambda words: "_".join(w.split("/")[0] for w in words.split()))
def test_rules(words):
    assert list(map(repr, tree(words).triples)) == [f"Triple({triple})" for triple in CASES[words]]


@pytest.mark.parametrize(("misc", "subject"), [("SpaceAfter=No", "son-in-law"), (None, "son")])
def test_a_hyphen_sets_words_off_only_with_spaces(misc, subject):
    sentence = tree(
        "son/NOUN/6/nsubj -/PUNCT/5/punct in/ADP/5/case -/PUNCT/3/punct law/NOUN/1/nmod left/VERB/0/root"
    )
    sentence.misc = [misc] * 4 + [None] * 2
    assert [triple.subject.text for triple in sentence.triples] == [subject]


def test_the_text_says_what_qualifies_a_triple_and_what_is_passive():
    used = "Al/PROPN/2/nsubj used/VERB/0/root/use to/PART/4/mark ski/VERB/2/xcomp"
    named = "cat/NOUN/0/root named/VERB/1/acl//VerbForm=Part|Voice=Pass Al/PROPN/2/xcomp"
    deprs.write(map(tree, [ACCORDING, INVERTED, used, named]), "a.conllu")
    assert succeed("triples", "a.conllu", "--to", "text").splitlines() == [
        "Al | lied | (according to)",
        "Al | Had run | (if)",
        "Bo | had lost | (if)",
        "Al | used to ski | (used to)",
        "cat | named | Al (passive)",
    ]


def test_the_text_shows_a_negation_once():
    sentences = [
        tree("Wir/PRON/2/nsubj haben/VERB/0/root keinen/DET/4/det/kein Aufzug/NOUN/2/obj", "de"),
        tree("Nobody/PRON/2/nsubj came/VERB/0/root/come", "en"),
        tree("Al/PROPN/3/nsubj never/ADV/3/advmod came/VERB/0/root/come", "en"),
        tree("Al/PROPN/2/nsubj nepije/VERB/0/root/nepít", "cs"),
        tree("Bahçe/NOUN/2/nsubj yok/NOUN/0/root", "tr"),
    ]
    files = [f"{number}.conllu" for number in range(len(sentences))]
    for sentence, file in zip(sentences, files, strict=True):
        deprs.write([sentence], file)
    assert [succeed("triples", file, "--to", "text").strip() for file in files] == [
        "Wir | haben | keinen Aufzug",
        "Nobody | came |",
        "Al | NOT come |",
        "Al | NOT pít |",
        "Bahçe | NOT var |",
    ]


def test_a_fronted_preposition_loses_its_capital():
    sentence = tree("In/ADP/2/case 2017/NUM/4/obl Al/PROPN/4/nsubj left/VERB/0/root")
    deprs.write([sentence], "a.conllu")
    assert succeed("triples", "a.conllu", "--to", "text") == "Al | left in | 2017\n"
    assert [triple.predicate.text for triple in sentence.triples] == ["left in"]


def test_a_noun_can_name_the_source():
    sentence = tree(
        "По/ADP/2/case словам/NOUN/5/parataxis Анны/PROPN/2/nmod он/PRON/5/nsubj ушёл/VERB/0/root"
    )
    sentence.language = "ru"
    assert [triple.qualifier.form for triple in sentence.triples] == ["словам"]


def test_phrases_have_roots_and_offsets(parser):
    text = "It rained. 🙂 The old man's dog chased a red ball."
    [document] = parser.parse_text([text])
    triple = document.triples[-1]
    assert (triple.subject.root.form, triple.predicate.root.lemma) == ("dog", "chase")
    assert text[triple.object.start : triple.object.end] == triple.object.text == "a red ball"
    assert triple.subject.text.endswith("The old man's dog")


def test_an_entity_is_never_cut_and_gives_its_type():
    sentence = tree("Fox/PROPN/4/nsubj and/CCONJ/3/cc Hale/PROPN/1/conj left/VERB/0/root Rome/PROPN/4/obj")
    assert [triple.subject.text for triple in sentence.triples] == ["Fox", "Hale"]
    sentence.misc = [f"NER={tag}" for tag in ("B-ORG", "I-ORG", "I-ORG", "O", "B-LOC")]
    [triple] = sentence.triples
    assert (triple.subject.text, triple.subject_type, triple.object_type) == ("Fox and Hale", "ORG", "LOC")


def test_a_language_without_rules_is_refused():
    sentence = tree("Al/PROPN/2/nsubj alszik/VERB/0/root")
    sentence.language = "hu"
    with pytest.raises(deprs.ArgumentError, match="cannot tell negation in hu"):
        _ = sentence.triples


def test_too_many_triples_are_an_error():
    count = 600
    heads = [count + 1, *[1] * (count - 1), 0, count + 1, *[count + 2] * (count - 1)]
    labels = ["nsubj", *["conj"] * (count - 1), "root", "obj", *["conj"] * (count - 1)]
    with pytest.raises(deprs.InputError, match="too many triples"):
        _ = deprs.Sentence(["a"] * len(heads), heads=heads, deprels=labels).triples


@pytest.mark.parametrize("language", ["en", "ja", "ko", "tr"])
def test_any_tree_has_answers_whose_words_are_its_own(language):
    rng = random.Random(0)
    forms = "not never more far from in or , ( ) : A $ 5 May great crash like think ない ある 수 없다 다고 et değil".split()
    labels = "nsubj obj obl nmod amod advmod advcl acl acl:relcl xcomp ccomp conj cc case mark aux cop appos flat compound compound:prt nummod dislocated punct".split()
    for _ in range(1500):
        sentence = random_tree(rng, forms, labels)
        sentence.language = language
        sentence.upos = rng.choices(["NOUN", "VERB", "ADJ", "PROPN", "NUM", "ADV"], k=len(sentence))
        sentence.misc = rng.choices([None, None, "NER=B-ORG", "NER=I-ORG", "NER=B-MONEY"], k=len(sentence))
        for answer in [*sentence.triples, *sentence.opinions]:
            row = answer.to_dict()
            assert row.get("subject") or row["aspect"]
            assert (row.get("object") is None) == (row.get("object_core") is None)
            assert "" not in [row.get(name) for name in ("object_core", "time", "place", "amount", "opinion")]

"""Holds `score-text` against pycocoevalcap and NLTK. It needs Debian's wordnet-base, or WNSEARCHDIR."""

import json
import os
import random
import re
import shutil
from pathlib import Path

import nltk
from nltk.corpus.reader.wordnet import WordNetCorpusReader
from nltk.translate.meteor_score import meteor_score
from pycocoevalcap.bleu.bleu import Bleu
from pycocoevalcap.cider.cider import Cider
from pycocoevalcap.rouge.rouge import Rouge

from tests.accept.figures import figure, vitreo

WORDNET = Path(os.environ.get("WNSEARCHDIR", "/usr/share/wordnet"))


class EnglishWordNet(WordNetCorpusReader):
    def map_wn(self, version="wordnet"):
        """Other languages' maps would need a download."""


def open_wordnet(scratch):
    folder = Path(shutil.copytree(WORDNET, scratch / "wordnet"))
    (folder / "lexnames").write_text("".join(f"{i:02} file{i} 0\n" for i in range(45)))  # which METEOR never reads
    nltk.data.path.append(str(scratch))
    return EnglishWordNet(str(folder), None)


def make_rows(wordnet):
    """WordNet's own definitions, against copies with words dropped, moved, inflected and replaced by synonyms."""
    draw = random.Random(0)
    senses = draw.sample(list(wordnet.all_synsets("v")) + list(wordnet.all_synsets("a")), 3000)

    def vary(words):
        varied = []
        for word in words:
            alike = [name for sense in wordnet.synsets(word) for name in sense.lemma_names() if name.isalpha()]
            ending = draw.choice(["s", "ed", "ing", "ly", "ness", "ational", "ies", "ization"])
            varied += draw.choices([[word], [], [word + ending], [draw.choice(alike or [word]).lower()]], [6, 1, 1, 2])[
                0
            ]
        cut = draw.randrange(len(varied) + 1) if draw.random() < 0.3 else 0
        return " ".join(varied[cut:] + varied[:cut])

    rows = []
    for sense in senses:
        words = re.findall("[a-z]+", " ".join([sense.definition(), *sense.examples()]).lower())
        references = [" ".join(words)] + [vary(words) or "nothing" for _ in range(draw.randrange(3))]
        rows.append({"answer": vary(words), "answer_gt": references, "tag": draw.choice("abc")})
    return [*rows, {"answer": "", "answer_gt": ["no answer"], "tag": "a"}, rows[0] | {"tag": "alone"}]


def reference_scores(rows, wordnet):
    truth = {i: row["answer_gt"] for i, row in enumerate(rows)}
    said = {i: [row["answer"]] for i, row in enumerate(rows)}
    meteors = [meteor_score([r.split() for r in truth[i]], said[i][0].split(), wordnet=wordnet) for i in truth]
    return {
        "bleu_4": Bleu(4).compute_score(truth, said, verbose=0)[0][3],
        "meteor": sum(meteors) / len(rows),
        "rouge_l": Rouge().compute_score(truth, said)[0],
        "cider": Cider().compute_score(truth, said)[0],
    }


def check(scratch):
    wordnet = open_wordnet(scratch)
    rows = make_rows(wordnet)
    (scratch / "rows.json").write_text(json.dumps(rows))
    ours = json.loads(vitreo("score-text", scratch / "rows.json", "--json"))
    pairs = [(ours, reference_scores(rows, wordnet))]
    for tag, scores in ours["by_tag"].items():
        pairs.append((scores, reference_scores([row for row in rows if row["tag"] == tag], wordnet)))
    for name, value in pairs[0][1].items():
        worst = max(abs(mine[name] - theirs[name]) for mine, theirs in pairs)
        figure(f"{name} ({value:.3f} on {len(rows)} answers), off the reference by", worst, high=1e-6)

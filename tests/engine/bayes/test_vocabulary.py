import numpy as np

from engine.bayes.vocabulary import Vocabulary


def test_each_key_keeps_its_own_column_as_the_vocabulary_grows():
    chance, vocabulary, known = np.random.default_rng(0), Vocabulary(), {}
    for size in (1, 10, 5000, 0, 60_000, 300):
        keys = chance.integers(1, 100_000, size).astype(np.uint64) << np.uint64(30)
        for key, column in zip(keys.tolist(), vocabulary.add(keys).tolist(), strict=True):
            assert known.setdefault(key, column) == column
    assert sorted(known.values()) == list(range(1, len(vocabulary)))
    assert vocabulary.find(np.array([*known, 7], np.uint64)).tolist() == [*known.values(), 0]

"""What a release offered is still there. A name leaves these lists only with an upgrade step."""

from importlib import import_module

import pytest

RELEASED = {
    "jstdci": "CrossDomainClassifier JST DCI TSVM Tokenizer SourceKFold load InputError",
    "jstdci.jst.explore": "review_model explore Exploration label_documents pyldavis_arrays",
    "jstdci.jst.quality": "perplexity coherence compare_n_topics",
    "jstdci.views.plots": """plot_topic_words plot_breakdown plot_convergence plot_indexing
        plot_scores plot_shares plot_target_terms plot_confusion plot_reliability plot_grid""",
    "jstdci.views.reports": "adaptation_report topics_report Report",
    "jstdci.views.evaluation": """evaluate reliability calibration_error adaptation_loss interval
        paired_test Estimate""",
    "jstdci.corpora": """load_example read_mds read_mds_counts read_movies read_newsgroups
        read_reuters read_sraa read_webis read_uci""",
    "jstdci.cluster.scoring": "predict_partitions",
    "jstdci.cluster.topics": "fit_on_cluster",
    "jstdci.cli": "main",
}
OPTIONS = {
    "demo": "",
    "adapt": """-o --output --method --save --report --text-column --label-column --stars --midpoint
        --encoding --lexicon --dictionary --target-ratio --seed --jobs --scheduler""",
    "predict": "-o --output --text-column --encoding --jobs --scheduler",
    "topics": """--topics --by -o --output --save --report --text-column --encoding --lexicon --seed
        --jobs --scheduler""",
    "reproduce": "--data -o --output --repeats --sweeps --method --jobs --scheduler",
}


@pytest.mark.parametrize("module", RELEASED)
def test_a_released_name_imports_from_its_path(module):
    assert all(callable(getattr(import_module(module), n)) for n in RELEASED[module].split())


@pytest.mark.parametrize("name", OPTIONS)
def test_a_released_command_keeps_its_options(name):
    command = import_module("jstdci.cli.program").commands.commands[name]
    assert set(OPTIONS[name].split()) <= {flag for p in command.params for flag in p.opts}

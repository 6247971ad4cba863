"""Sources and lexicons to `tone/`."""

from polydrift.jobs.keywords import corpus_job
from polydrift.jobs.outcome import Outcome
from polydrift.pipeline.corpus.sources import find_corpus
from polydrift.pipeline.corpus.tokens import corpus_specs, tokenize
from polydrift.pipeline.corpus.views import write_views
from polydrift.pipeline.execution.job import Job
from polydrift.pipeline.runs.directory import write_run
from polydrift.pipeline.settings.base import Sources, Url
from polydrift.pipeline.settings.tone import ToneSettings
from polydrift.pipeline.tone.counts import write_counts
from polydrift.pipeline.tone.fitting import fit_languages
from polydrift.pipeline.tone.groups import find_groups
from polydrift.pipeline.tone.scores import write_scores
from polydrift.pipeline.tone.words import choose_words, read_lexicons
from polydrift.storage.errors import InputError


@corpus_job(ToneSettings)
def tone(sources: Sources, out: Url, settings: ToneSettings) -> Outcome:
    """Score how positive each view is, from lists of words and no labels."""
    corpus = find_corpus(sources, settings)
    lexicons = read_lexicons(settings)
    root = corpus.destination(out, settings)

    def stages(job: Job) -> None:
        views = write_views(job, corpus, settings)
        if absent := [lang for lang in lexicons if lang not in views.langs]:
            raise InputError(
                f"--lexicon names {', '.join(absent)}, but the views are in "
                f"{', '.join(views.langs)}. Give each lexicon the code of its views."
            )
        groups = find_groups(job, views, settings)
        tokens = tokenize(job, views, corpus_specs(settings, views), min_views=1)
        languages = choose_words(job, tokens, lexicons)
        counts = write_counts(job, views, tokens, languages, groups)
        fit_languages(job, counts, lexicons, groups, settings)
        write_scores(job, tokens, languages)

    return Outcome.of(root, write_run("tone", root, corpus.inputs, settings, stages))

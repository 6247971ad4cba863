"""What the schedule does to detection: the same planted faults, with each of three."""

from detection import CORPORA, KYOTO_DOCUMENTS, Bench, area, planted_in
from markdown_table import markdown_table
from options import command_line

from polydrift.pipeline.execution.connection import connect
from polydrift.pipeline.settings.execution import ExecutionSettings

FAULTS = {"swap": 0.05, "near_swap": 0.05, "insertion": 0.05}
SCHEDULES = {"paper": {"sweeps": 1000}, "default": {}, "fast": {"fast": True}}


def main() -> None:
    parser = command_line(__doc__)
    parser.add_argument("--corpora", nargs="+", choices=CORPORA, default=["simple-vi", "kyoto"])
    options, rows = parser.parse_args(), []
    with connect(ExecutionSettings(workers=2)) as cluster:
        bench = Bench(options.work, cluster.client, {})
        for corpus in options.corpora:
            planted = planted_in(corpus, FAULTS, KYOTO_DOCUMENTS if corpus == "kyoto" else None)
            runs = [bench.run(f"{corpus}-{n}", planted, **own) for n, own in SCHEDULES.items()]
            for signal in "priority", "score":
                areas = ([area(run, signal, fault)[1] for run in runs] for fault in FAULTS)
                cells = (", ".join(f"{one.value:.3f}" for one in own) for own in areas)
                rows.append([corpus, f"`{signal}`", *cells])
    print(markdown_table(["AUC: `--sweeps 1000`, default, `--fast`", "", *FAULTS], rows))


if __name__ == "__main__":
    main()

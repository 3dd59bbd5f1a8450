"""A decision in words, for a page and for the record."""

from dataclasses import dataclass, field
from functools import cached_property

from markupsafe import Markup

from bakeoff.analysis.bill import Assumed
from bakeoff.analysis.decision import Choice, Standing, question_of, standings
from bakeoff.analysis.head_to_head import HeadToHead
from bakeoff.analysis.loop import LOOP, Remainder
from bakeoff.analysis.order import in_order
from bakeoff.analysis.stakes import rank, stake
from bakeoff.check.stored_programs import triggers
from bakeoff.core.findings import FindingsFile
from bakeoff.core.phrases import listed
from bakeoff.core.presets import presets
from bakeoff.core.results import ResultsFolder
from bakeoff.core.stored import write_atomically
from bakeoff.report.cost_words import Monthly
from bakeoff.report.decision_record import record
from bakeoff.report.decision_words import Comparison, Starter, root_causes, scope, without
from bakeoff.report.html import Table, View, link, part, prose, templates, title
from bakeoff.report.invitation import invitation
from bakeoff.report.loop import LoopAnswer

_VERDICTS = (
    ("qualifies", "qualifies", "qualify"),
    ("qualifies with this set-up", "qualifies with the set-up shown", "qualify with the set-ups shown"),
    ("unproven", "is unproven", "are unproven"),
    ("fails", "fails", "fail"),
)


@dataclass(repr=False)
class Decision(View):
    choice: Choice
    file: FindingsFile
    #: The choice came from the notebook's form, and not from its parameters.
    picked: bool = False
    #: What the folder holds for the agent loop, which need not be one of the SDKs compared.
    of_loop: FindingsFile | None = None
    assumed: Assumed = field(default_factory=Assumed)
    #: Names its output in a notebook, so that a choice in the form can replace it there.
    place: str = ""
    of_findings = ()

    @cached_property
    def standings(self) -> list[Standing]:
        return standings(self.choice, self.file)

    @property
    def qualifiers(self) -> list[Standing]:
        return [standing for standing in self.standings if standing.qualifies]

    @cached_property
    def head_to_head(self) -> HeadToHead:
        return HeadToHead(self.choice, self.qualifiers, self.file, self.assumed.workload)

    @cached_property
    def comparison(self) -> Comparison | None:
        return Comparison(self.head_to_head, self.monthly.amounts) if self.qualifiers else None

    @cached_property
    def monthly(self) -> Monthly:
        """From the same measurements as the tokens, so that the two figures describe the same runs."""
        tokens = self.head_to_head.tokens if self.qualifiers else None
        figures = tokens.figures if tokens and tokens.borrowed else self.file.figures
        return Monthly([standing.sdk for standing in self.standings], figures, self.assumed)

    @property
    def winner(self) -> str | None:
        """The SDK's name, if one leads and every other had its chance."""
        leaders = self.head_to_head.leaders
        if len(leaders) != 1 or len(self.standings) == 1 or self._not_run or self._not_probed:
            return None
        return leaders[0].sdk

    @property
    def _not_run(self) -> list[str]:
        return [title(standing.sdk) for standing in self.standings if standing.not_run]

    @property
    def _not_probed(self) -> list[str]:
        return [title(s.sdk) for s in self.standings if not s.fails and any(not n.finding for n in s.unproven)]

    @property
    def answer(self) -> str:
        """Which to choose, or why that can't be said. Empty where the headline says it all."""
        if self._not_run:
            return f"No winner: {listed(self._not_run)} could not be run here on every must-have."
        if not self.qualifiers or len(self.standings) == 1:
            return ""
        if self._not_probed:
            return f"No winner: some must-haves were not probed for {listed(self._not_probed)}."
        leaders, nice = self.head_to_head.leaders, len(self.choice.nice_to_haves)
        names, met = listed([title(side.sdk) for side in leaders]), len(leaders[0].nice.met)
        if len(self.qualifiers) == 1:
            return f"{names} is the only one shown to qualify."
        if self.winner:
            return f"Choose {names}: it leads on your nice-to-haves, with {met} of {nice}."
        if not nice:
            return f"{names} tie on your must-haves, so choose by how they differ."
        if any(side.nice.unproven for side in leaders):
            return f"No winner between {names}: nice-to-haves that are undecided could change the order."
        return f"{names} tie, each with {met} of your {nice} nice-to-have{'s' * (nice > 1)}."

    @property
    def obstacles(self) -> list[str]:
        """Why a run could not be made, which names the cure. Many cells share one cause."""
        causes = (
            (title(standing.sdk), cause)
            for standing in self.standings
            for cause in root_causes(need.finding for need in standing.not_run if need.finding)
        )
        again = "Put that right and decide again: what is unknown is then tried again."
        return [f"{sdk} could not be run here: {cause}. {again}" for sdk, cause in dict.fromkeys(causes)]

    @property
    def headline(self) -> str:
        sentences = [] if self.qualifiers else ["No SDK is shown to meet every must-have."]
        for verdict, one, many in _VERDICTS:
            alike = [standing for standing in self.standings if standing.verdict == verdict]
            for extent in dict.fromkeys(map(scope, alike)):
                names = [title(standing.sdk) for standing in alike if scope(standing) == extent]
                sentences.append(f"{listed(names)} {one if len(names) == 1 else many}{extent and f', {extent}'}.")
        return " ".join(sentences)

    @property
    def starters(self) -> list[Starter]:
        chosen = (standing for standing in self.qualifiers if self.winner in (None, standing.sdk))
        return [starter for standing in chosen if (starter := Starter.of(standing))]

    @property
    def failures(self) -> list[str]:
        """For each SDK that fails, the must-have that matters most."""
        said = []
        for standing in (standing for standing in self.standings if standing.fails):
            worst, others = min(standing.fails, key=lambda need: rank(need.probe)), len(standing.fails) - 1
            where = " in one program" if worst.together else ""
            fact = f"We found no way for {title(standing.sdk)} to {stake(worst.probe, worst.question).ability}{where}."
            more = f"It fails {others} more of your must-haves." if others else ""
            said.append(" ".join(filter(None, (fact, without(worst.probe, worst.question), more))))
        return said

    @property
    def unknowns(self) -> list[str]:
        said = ["Which vendor's model is right more often. This compares the SDKs around the models."]
        if not any(finding.evidence == "live" for finding in self.file.findings):
            said.append("How each SDK behaves against its vendor's service. The model's replies were scripted.")
        for standing in (standing for standing in self.standings if standing.verdict == "unproven"):
            offer = invitation([finding for finding in self.file.findings if finding.sdk == standing.sdk])
            said.append(
                f"Whether {title(standing.sdk)} qualifies. Of your {len(self.choice.must_haves)} must-haves, "
                f"runs left {len(standing.unproven)} unsettled, which is not a no."
                + (f" With a key, `{offer[1]}` can settle some." if offer else "")
            )
        met = ([*side.must.met, *side.nice.met] for side in self.head_to_head.sides)
        if any(needs[1:] and not all(need.together for need in needs) for needs in met):
            said.append(
                "Whether a set-up that was probed only alone still holds beside the others. Check your program."
            )
        return said

    @property
    def trigger(self) -> str:
        ids, ran = self.choice.must_haves, triggers()
        met = {each.framework: sum(each.outcomes.get(id) == "yes" for id in ids) for each in ran}
        asked = [id for id in ids if id in ran[0].outcomes]
        counts = f"Of your {len(ids)} must-haves, {'; '.join(f'{name} met {count}' for name, count in met.items())}"
        seen = f"{counts}, when checked on {ran[0].date}." if asked else "None of your must-haves was checked on one."
        seen += f" {len(ids) - len(asked)} of them were not checked." if 0 < len(asked) < len(ids) else ""
        trigger = "A trigger is a vendor's command or GitHub Action, and suits one prompt with one result."
        if wanted := self.choice.reasons_for_an_sdk:
            return f"No: you need {listed(wanted)}, which takes an SDK. {trigger} {seen}"
        return f"{'Yes' if len(ids) in met.values() else 'Not shown'}. {trigger} {seen}"

    @cached_property
    def loop(self) -> LoopAnswer:
        qualify = {standing.qualifies for standing in self.standings if standing.sdk != LOOP}
        return LoopAnswer(Remainder(self.choice.must_haves, self.of_loop or self.file), qualify == {False})

    def html(self) -> Markup:
        return self._rendered(addressed={}, asked=prose, picture="", lacks=[])

    def on_the_page(self, picture: Markup, lacks: list[str]) -> Markup:
        """With links into the page's matrix."""
        cells = {(finding.probe, finding.sdk): finding for finding in self.file.findings}
        ids = {question_of(finding.probe, finding): finding.probe for finding in self.file.findings}
        ids |= {row.question: f"borrowed/{row.probe}" for row in self.head_to_head.differences if row.borrowed}

        def asked(text: str) -> Markup:
            question = max(filter(text.startswith, ids), key=len, default=None)
            return link(ids[question], prose(text)) if question else prose(text)

        return self._rendered(addressed=cells, asked=asked, picture=picture, lacks=lacks)

    def _rendered(self, **values: object) -> Markup:
        return Markup(templates().get_template("decision.html").render(made=self, **values))

    def _ipython_display_(self, update: bool = False) -> None:
        from IPython.display import publish_display_data

        transient = {"display_id": self.place} if self.place else None
        publish_display_data(self.forms(), self.metadata(), transient=transient, update=update)  # type: ignore[no-untyped-call]

    def markdown(self) -> str:
        """A decision record to commit beside a design."""
        return record(self)

    def write_record(self, folder: ResultsFolder) -> None:
        write_atomically(folder.path / "decision.md", self.markdown())
        for starter in self.starters:
            write_atomically(folder.path / starter.file_name, starter.source)


def _must_haves(decision: Decision) -> Markup:
    cells = {finding.probe: finding for finding in decision.file.findings}
    questions = ((id, prose(question_of(id, cells.get(id)))) for id in decision.choice.must_haves)
    items = (Markup("<li>{}</li>").format(link(id, text) if id in cells else text) for id, text in questions)
    folded = Markup('<details><summary class="soft">Its must-haves</summary><ul class="wide">{}</ul></details>')
    return folded.format(Markup("").join(items))


def preset_table(file: FindingsFile, addressed: bool = False) -> Table:
    decisions = {name: Decision(Choice.of(name), file) for name in presets()}
    rows = [
        [
            Markup('{}<br><code class="soft">{}</code>').format(decision.choice.title, name)
            + (_must_haves(decision) if addressed else ""),
            *(
                part("chip", s.verdict)
                + Markup(' <span class="grade" style="white-space:normal">{}</span>').format(
                    ", ".join(filter(None, (s.grades, scope(s))))
                )
                for s in decision.standings
            ),
        ]
        for name, decision in decisions.items()
    ]
    return Table("", ["Preset", *(title(sdk) for sdk in in_order(f.sdk for f in file.findings))], rows).of(())

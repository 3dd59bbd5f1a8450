"""A decision in words, for a page and for the record."""

from dataclasses import dataclass
from functools import cached_property

from markupsafe import Markup

from bakeoff.analysis.decision import Choice, Standing, question_of, standings
from bakeoff.analysis.head_to_head import HeadToHead
from bakeoff.analysis.loop import LOOP, Remainder
from bakeoff.analysis.order import in_order
from bakeoff.check.stored_programs import triggers
from bakeoff.core.findings import FindingsFile
from bakeoff.core.presets import presets
from bakeoff.report.decision_record import record
from bakeoff.report.decision_words import Comparison, Starter, listed, root_causes, scope
from bakeoff.report.html import Table, View, link, part, prose, templates, title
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
    small_print = "This compares harnesses, and says nothing about how good a vendor's model is."

    @cached_property
    def standings(self) -> list[Standing]:
        return standings(self.choice, self.file)

    @property
    def qualifiers(self) -> list[Standing]:
        return [standing for standing in self.standings if standing.qualifies]

    @cached_property
    def head_to_head(self) -> HeadToHead:
        return HeadToHead(self.choice, self.qualifiers, self.file)

    @cached_property
    def comparison(self) -> Comparison | None:
        return Comparison(self.head_to_head) if len(self.qualifiers) > 1 else None

    @property
    def cost(self) -> str:
        """For a lone qualifier. Several have theirs in the head-to-head."""
        return Comparison(self.head_to_head).alone if len(self.qualifiers) == 1 else ""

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
    def limits(self) -> str:
        alone = "Where a must-have was probed only alone, try its set-up with the others before you rely on it. "
        return alone * any(len(s.met) > max(1, len(s.met_together)) for s in self.qualifiers) + self.small_print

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
        return self._rendered(addressed={}, asked=prose, aside="")

    def on_the_page(self, aside: Markup) -> Markup:
        """With links into the page's matrix, and `aside` under the answer."""
        cells = {(finding.probe, finding.sdk): finding for finding in self.file.findings}
        ids = {question_of(finding.probe, finding): finding.probe for finding in self.file.findings}
        ids |= {row.question: f"borrowed/{row.probe}" for row in self.head_to_head.differences if row.borrowed}

        def asked(text: str) -> Markup:
            question = max(filter(text.startswith, ids), key=len, default=None)
            return link(ids[question], prose(text)) if question else prose(text)

        return self._rendered(addressed=cells, asked=asked, aside=aside)

    def _rendered(self, **values: object) -> Markup:
        return Markup(templates().get_template("decision.html").render(made=self, **values))

    def markdown(self) -> str:
        """A decision record to commit beside a design."""
        return record(self)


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
    return Table("", ["Preset", *(title(sdk) for sdk in in_order(f.sdk for f in file.findings))], rows)

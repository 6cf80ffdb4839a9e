"""The course of one audit: learn the convention, run every probe, and name the root causes."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field

from dropout_ref.audit import fairness, probes, scaling, special_inputs, special_rates
from dropout_ref.audit.advice import finding, fit_to_layer
from dropout_ref.audit.case import Case, Evidence
from dropout_ref.audit.gradient import Backward, check_gradient
from dropout_ref.audit.independence import check_copies, check_independence
from dropout_ref.audit.judge import Judge, detectable_error
from dropout_ref.audit.layer import CallError, Layer
from dropout_ref.audit.probes import Inputs, Probe
from dropout_ref.audit.report import SEVERITIES, Meaning, Report, Scaling
from dropout_ref.audit.survey import Survey, convert, run_probe
from dropout_ref.audit.values import check_values

SPOILT = ("survivors", "scale")  # if `check_values` finds these, zeros may not tell us the mask

# A fault on the left also brings about those on the right, which are then left out.
EXPLAINS = {
    "modes-swapped": {"test-drops", "test-changes", "survivors"},
    "never-drops": {"test-changes"},
    "survivors": {"test-changes", "test-drops", "scale", "value", "not-shared", "gradient"},
    "value": {"test-drops", "not-shared", "gradient"},
    "test-drops": {"test-changes", "scale"},
    "not-shared": {"shared"},
    "scale": {"epsilon", "extreme-rates"},
    "rate": {"epsilon", "extreme-rates"},
    "extreme-rates": {"epsilon", "drop-nothing"},
    "test-changes": {"scale"},
}


@dataclass
class Audit:
    """One audit of one layer."""

    layer: Layer
    inputs: Inputs
    declared: Meaning | None
    backward: Backward | None
    only_rate: float | None  # of a layer that cannot take others

    judge: Judge = field(default_factory=Judge)
    evidence: Evidence = field(default_factory=Evidence)
    probed: list[tuple[tuple[int, ...], float]] = field(default_factory=list)
    meanings: list[Meaning] = field(default_factory=list)
    meaning: Meaning = "drop"
    scale_meaning: Meaning = "drop"  # differs if only the mask has it the wrong way round
    form: Scaling | None = None
    detectable_error: float | None = None
    scale_follows_mask: bool = False

    def run(self) -> None:
        with self.recording_errors():
            first = self.survey(probes.FIRST, warm=False)
            second = self.survey(probes.SECOND)
            if self.learn_convention(first, second):
                self.examine(first, witness=second)
                self.examine(second, witness=first)
                self.run_probes()
                self.run_special_cases(first)
        if found := self.evidence.root_cause():
            self.layer.record(found)

    def survey(self, probe: Probe, *, warm: bool = True) -> Survey:
        rate = self.only_rate or convert(probe.drop, self.meaning)
        result = run_probe(self.layer, self.inputs, probe, rate, warm=warm)
        self.probed.append((result.probe.shape, rate))
        return result

    def case(self, survey: Survey) -> Case:
        return Case(self.layer, survey, self.meaning, self.form, self.judge, self.evidence)

    def learn_convention(self, first: Survey, second: Survey) -> bool:
        """Find what the rate means. Return whether this is enough like dropout to go on."""
        layer = self.layer
        for each in first, second:
            if not layer.has(*SPOILT):
                layer.record(*check_values(each))
        least = min(first.rate, 1 - first.rate)
        if first.share == second.share == 0 and self.judge.test(*first.tally, least):
            seen = f"{first.where}, none of {first.tally[1]:,} units was dropped in training."
            if layer.has("test-drops"):
                seen += " Some were in test mode."
                layer.record(finding("modes-swapped", seen, "Drops in training only."))
            elif not layer.has("survivors"):
                layer.record(finding("never-drops", seen, "A share of zeros, set by the rate."))
            return False
        self.meanings = scaling.meanings(first, second)
        self.meaning = self.declared if self.declared in self.meanings else self.meanings[0]
        if layer.has(*SPOILT):
            return False
        plain = first if first.gain else second
        intended = self.declared or self.meaning
        self.scale_meaning = self.meaning if scaling.form(plain, self.meaning) else intended
        self.form = scaling.form(plain, self.scale_meaning) if plain.gain else None
        layer.record(*scaling.check_meaning(plain, self.meaning, intended))
        if not layer.has_test_mode:
            layer.record(scaling.without_test_mode(self.form))
            self.form = None if self.form == "classic" else self.form
        return True

    def run_probes(self) -> None:
        # Each group runs only after the ones before it, so a first alarm narrows the cause.
        groups = [
            (probes.RATES, None),
            (probes.ENDS, "The rate is rounded, clipped or slightly off, or the draws are coarse."),
            (probes.CIRCUMSTANCES, "Other inputs fared well, so this kind takes another path."),
        ]
        for group, cause in groups[2:] if self.only_rate else groups:
            # After a fault, only plain input can say more about its cause.
            chosen = tuple(probe for probe in group if self.sound or not probe.remark)
            for probe in self.inputs.distinct(chosen):
                self.try_probe(probe, None if probe is probes.LARGE else cause)
            if group is probes.ENDS and self.layer.has("extreme-rates"):
                for probe in probes.NEARLY_EXTREME:  # does the shortcut reach further?
                    self.try_probe(probe, cause)

    def try_probe(self, probe: Probe, rate_cause: str | None) -> None:
        if self.evidence.settled:
            return
        with self.recording_errors(half_precision=probe.dtype == "float16"):
            result = self.survey(probe)
            self.examine(result, rate_cause)
            if probe is probes.LARGE:
                drop = convert(result.rate, self.meaning)
                self.detectable_error = detectable_error(result.tally[1], drop)
                self.layer.record(*fairness.check_power(result, self.detectable_error))

    def examine(
        self, result: Survey, rate_cause: str | None = None, witness: Survey | None = None
    ) -> None:
        """Hold one survey against each clause of the definition."""
        case, found = self.case(result), list(check_values(result))
        # After a fault, what goes wrong on odd input is often its side effect, such as 0 / 0.
        fresh = self.sound or witness is not None
        if fresh:
            self.layer.record(*found)
        if any(each.code in SPOILT for each in found):
            return
        if shortcut := special_rates.shortcut(case):
            self.layer.record(shortcut)
            return
        if fresh and not self.layer.has("scale", "disagree"):
            self.examine_scale(case, witness)
        if not self.evidence.settled:
            self.examine_masks(case, rate_cause)
        if self.backward and result.x[0].size <= 2**16 and result.probe.dtype != "float16":
            with self.recording_errors():
                self.layer.record(*check_gradient(case, self.backward, sound=self.sound))

    def examine_scale(self, case: Case, witness: Survey | None) -> None:
        if found := scaling.check_scale(case, self.scale_meaning, self.declared, witness):
            self.scale_follows_mask = scaling.follows_the_mask(case.survey)
            self.layer.record(found)

    def examine_masks(self, case: Case, rate_cause: str | None) -> None:
        fairness.check_rate(case, rate_cause)
        if case.survey.probe.rate_only:
            return
        fairness.check_value_bands(case)
        fairness.check_extremes(case)
        check_copies(case)
        if not self.evidence.settled:
            fairness.check_positions(case)
            check_independence(case)

    @property
    def sound(self) -> bool:
        """Whether the masks and the training values have shown no fault so far."""
        return not (self.layer.has("scale", "disagree", "survivors") or self.evidence.suspects)

    def run_special_cases(self, ordinary: Survey) -> None:
        if not (self.sound and ordinary.gain):
            return  # a known fault would show again here
        rates = [special_rates.check_one_half] if self.only_rate else special_rates.CHECKS
        for check in *special_inputs.CHECKS, *rates:
            with suppress(CallError):  # a layer may refuse a special case
                self.layer.record(*check(self.case(ordinary)))

    @contextmanager
    def recording_errors(self, *, half_precision: bool = False) -> Iterator[None]:
        try:
            yield
        except CallError as error:
            if half_precision and error.finding.code == "raises":
                self.layer.record(special_inputs.FLOAT16.finding(str(error), "A float16 output."))
            elif not self.layer.has("raises", "wrong-shape", "wrong-type"):
                self.layer.record(error.finding)

    def report(self) -> Report:
        found = dict(self.layer.findings)
        for cause, effects in EXPLAINS.items():
            if cause in found:
                found = {code: each for code, each in found.items() if code not in effects}
        if self.scale_follows_mask and self.evidence.suspects:
            found.pop("scale", None)
        intent = self.declared or self.meaning, self.inputs.shared, self.inputs.ndim
        found = {code: fit_to_layer(each, *intent) for code, each in found.items()}
        return Report(
            rate_means=self.meaning if len(self.meanings) == 1 else None,
            scaling=self.form if self.scale_meaning == self.meaning else None,
            findings=tuple(
                sorted(found.values(), key=lambda each: SEVERITIES.index(each.severity))
            ),
            calls=self.layer.calls,
            shapes=tuple(dict.fromkeys(shape for shape, _ in self.probed)),
            rates=tuple(sorted({rate for _, rate in self.probed})),
            detectable_error=self.detectable_error,
            p_values=tuple(self.judge.p_values),
        )

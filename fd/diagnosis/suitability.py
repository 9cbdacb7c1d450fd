"""Whether a model can speak for a recording, and what it has to assume in order to."""

from dataclasses import replace

from fd.diagnosis.familiarity import resemblance, usual_speed
from fd.errors import InputError
from fd.inputs.order import Order
from fd.models.trained import TrainedModel
from fd.signals.bearing import FAULTS, NORMAL
from fd.signals.recording import Recording
from fd.signals.resample import USABLE_BAND

_LEAST_PER_REVOLUTION = 100  # samples
_LEAST_PER_IMPACT = 10  # samples between two impacts on the inner race


def reads_orders(model: TrainedModel) -> bool:
    return isinstance(model.input, Order)


def completed(model: TrainedModel, recording: Recording) -> Recording:
    """Fills in the training machine's bearing and speed, and refuses if the model still lacks one."""
    rpm = recording.rpm or (usual_speed(model.profile) if reads_orders(model) else None)
    recording = replace(recording, rpm=rpm, orders=recording.orders or model.orders)
    lacking = [
        what
        for what, value in (
            ("the shaft speed (--rpm)", recording.rpm),
            ("the bearing (--bearing, --geometry or --orders)", recording.orders),
        )
        if value is None
    ]
    if lacking and reads_orders(model):
        raise InputError(
            f"{recording.name}: this model needs {' and '.join(lacking)}. A manifest can state these per "
            "file. A model trained with input=spectrum on your own recordings needs neither."
        )
    return recording


def too_slow(model: TrainedModel, recording: Recording) -> str | None:
    """The reason, if the recording's rate cannot hold the band that the model uses."""
    needed_hz = 2 * (model.bandwidth_hz or USABLE_BAND * (model.fs_hz or 0))
    if reads_orders(model):
        assert recording.rpm is not None and recording.orders is not None
        per_revolution = max(_LEAST_PER_REVOLUTION, _LEAST_PER_IMPACT * recording.orders.bpfi)
        needed_hz = max(needed_hz, per_revolution * recording.rpm / 60)
    if recording.fs_hz >= needed_hz:
        return None
    return (
        f"The sampling rate of {recording.fs_hz:g} Hz is too low to hold the band that this model uses. "
        f"Record at {needed_hz:.0f} Hz or more."
    )


def unfamiliar(model: TrainedModel, stated: Recording) -> str | None:
    """The reason, if the signal is unlike the training data and the model depends on its being alike.

    A model that reads fault frequencies and answers in fault types holds on any machine, provided that it is
    told that machine's speed and bearing.
    """
    travels = reads_orders(model) and set(model.classes) <= {NORMAL, *FAULTS}
    if travels and stated.rpm and stated.orders:
        return None
    likeness = resemblance(model.profile, stated)
    if likeness is None or likeness[0] >= likeness[1]:
        return None
    remedy = (
        "State this machine's speed (--rpm) and bearing (--bearing, --geometry or --orders)."
        if travels
        else "Check the channel and the rate, or train a model on recordings of this machine."
    )
    return (
        f"The signal is unlike the model's training data (resemblance {likeness[0]:.2f}, where at least "
        f"{likeness[1]:.2f} is expected), as if from another machine or sensor. {remedy}"
    )

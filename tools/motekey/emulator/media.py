"""The radio media, and movement. NAME is Cooja's class, and a field is named as its setting is."""

from dataclasses import asdict, dataclass
from typing import ClassVar, NamedTuple

ANY_CHANNEL = -1


@dataclass(frozen=True)
class Medium:
    """A disk in which loss grows with the distance, and a wider one in which a frame disturbs."""

    NAME: ClassVar[str] = "UDGM"

    transmitting_range: float = 50
    interference_range: float = 100
    success_ratio_tx: float = 1
    success_ratio_rx: float = 1

    @property
    def is_lossy(self) -> bool:
        return min(self.success_ratio_tx, self.success_ratio_rx) < 1


@dataclass(frozen=True)
class ConstantLoss(Medium):
    """The same disks, with the same loss at every distance."""

    NAME: ClassVar[str] = "UDGMConstantLoss"


@dataclass(frozen=True)
class LogisticLoss:
    """Log-distance path loss with Gaussian noise. Reception is a logistic function of it."""

    NAME: ClassVar[str] = "LogisticLoss"
    is_lossy: ClassVar[bool] = True

    transmitting_range: float = 20
    success_ratio_tx: float = 1
    rx_sensitivity: float = -100
    rssi_inflection_point: float = -92
    path_loss_exponent: float = 3
    awgn_sigma: float = 3
    enable_time_variation: bool = False
    time_variation_min_pl_db: float = -10
    time_variation_max_pl_db: float = 10


class Edge(NamedTuple):
    source: int
    dest: int
    ratio: float = 1
    signal: float = -10  # dBm
    channel: int = ANY_CHANNEL
    delay: int = 0  # microseconds


@dataclass(frozen=True)
class DirectedGraph:
    """Frames go along the edges, wherever the nodes are."""

    NAME: ClassVar[str] = "DirectedGraphMedium"
    success_ratio_tx: ClassVar[float] = 1

    edges: tuple[Edge, ...] = ()

    @property
    def is_lossy(self) -> bool:
        return any(0 < edge.ratio < 1 for edge in self.edges)


AnyMedium = Medium | LogisticLoss | DirectedGraph
KINDS = (Medium, ConstantLoss, LogisticLoss, DirectedGraph)  # in the order of network.h


def settings(medium: AnyMedium) -> dict[str, float]:
    """All that describes the medium, except a graph's edges."""
    return {} if isinstance(medium, DirectedGraph) else asdict(medium)


class Move(NamedTuple):
    time_s: float
    node: int
    x: float
    y: float


@dataclass(frozen=True)
class Movement:
    """Nodes jump from place to place, and keep their height."""

    moves: tuple[Move, ...] = ()  # in the order of time
    period_s: float = 0  # after which they start again; 0 for never

"""What the gateway's jobs have in common."""

from motekey.gateway.bodies import Origin, Report
from motekey.gateway.credentials import Credentials, Roster
from motekey.gateway.outbox import Outbox
from motekey.gateway.routes import Routes
from motekey.gateway.store import Node, Store
from motekey.gateway.surroundings import Notes, Surroundings
from motekey.gateway.trust import Keyring, Standing


class Parts:
    def __init__(
        self, credentials: Credentials, roster: Roster, store: Store, world: Surroundings
    ) -> None:
        self.credentials, self.store, self.world = credentials, store, world
        self.note = Notes(world.monotonic, world.on_note)
        self.standing = Standing(credentials.network.verifies, roster)
        self.keyring = Keyring(credentials, self.standing)
        self.routes = Routes(world.monotonic, lambda node: node in self.standing.roster.members)
        self.outbox = Outbox(self.routes, world.monotonic, self.note)

    def save_heard(self, node: Node, origin: Origin, report: Report | None = None) -> None:
        """Only for a packet that is authentic and fresh."""
        node.heard, node.parent, node.hops = self.world.wall(), origin.parent, origin.hops
        self.store.save(node)
        self.routes.learn(node.node, origin.parent, report.neighbours if report else None)

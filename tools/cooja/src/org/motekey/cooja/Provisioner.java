package org.motekey.cooja;

import java.util.ArrayList;
import org.contikios.cooja.Mote;
import org.contikios.cooja.Simulation;
import org.contikios.cooja.TimeEvent;
import org.contikios.cooja.util.EventTriggers.AddRemove;
import org.motekey.micaz.Eeprom;
import org.motekey.micaz.Program;
import org.motekey.micaz.Toolchain;

/**
 * Gives one type's motes their keys. Whenever motes have been added, it is the first thing to
 * happen once the simulation runs: by then they have their ids and places.
 */
final class Provisioner extends TimeEvent {
    private final Simulation simulation;
    private final MicazMoteType type;
    private final Program program;

    Provisioner(Simulation simulation, MicazMoteType type, Program program) {
        this.simulation = simulation;
        this.type = type;
        this.program = program;
    }

    void watch() {
        simulation.invokeSimulationThread(
            () -> simulation.getMoteTriggers().addTrigger(this, this::motesChanged));
    }

    void unwatch() {
        simulation.invokeSimulationThread(() -> simulation.getMoteTriggers().deleteTriggers(this));
    }

    private void motesChanged(AddRemove change, Mote mote) {
        if (change == AddRemove.ADD && !isScheduled()) {
            simulation.scheduleEvent(this, simulation.getSimulationTime());
        }
    }

    /** Null unless it is ours to fill. */
    private Eeprom eepromOf(Mote mote) {
        boolean isOurs = mote.getType() == type && !((MicazMote) mote).eeprom().isGiven();
        return isOurs ? ((MicazMote) mote).eeprom() : null;
    }

    @Override
    public void execute(long time) {
        var sites = new ArrayList<Toolchain.Site>();
        for (Mote mote : simulation.getMotes()) {
            var at = mote.getInterfaces().getPosition();
            sites.add(new Toolchain.Site(mote.getID(), at.getXCoordinate(), at.getYCoordinate(),
                                         at.getZCoordinate(), eepromOf(mote) != null));
        }
        if (sites.stream().anyMatch(Toolchain.Site::wantsEeprom)) {
            Toolchain.provision(simulation.getRandomSeed(), program, sites).forEach((id, image) -> {
                var mote = (MicazMote) simulation.getMoteWithID(id);
                mote.eeprom().provision(image, mote.node()::rebootIfOn);
            });
        }
    }
}

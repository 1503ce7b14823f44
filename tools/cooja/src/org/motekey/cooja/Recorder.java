package org.motekey.cooja;

import static java.nio.charset.StandardCharsets.US_ASCII;

import java.io.BufferedReader;
import java.io.BufferedWriter;
import java.io.FileWriter;
import java.io.IOException;
import java.io.InputStreamReader;
import java.util.Collection;
import javax.swing.JInternalFrame;
import org.contikios.cooja.ClassDescription;
import org.contikios.cooja.Cooja;
import org.contikios.cooja.Mote;
import org.contikios.cooja.Plugin;
import org.contikios.cooja.PluginType;
import org.contikios.cooja.RadioMedium;
import org.contikios.cooja.Simulation;
import org.contikios.cooja.SupportedArguments;
import org.contikios.cooja.TimeEvent;
import org.jdom2.Element;
import org.motekey.micaz.MoteException;
import org.motekey.micaz.RecorderSession;

/** Hands a headless simulation over to `motekey sim`, through a {@link RecorderSession}. */
@ClassDescription("Recorder for motekey sim")
@PluginType(PluginType.PType.SIM_CONTROL_PLUGIN)
@SupportedArguments(radioMediums = Recorder.NoMedium.class)
public final class Recorder extends TimeEvent implements Plugin, RecorderSession.Control {
    /** Keeps the recorder out of the GUI's menu. A file may still name it. */
    interface NoMedium extends RadioMedium {}

    private final Simulation simulation;
    private final RecorderSession session;

    public Recorder(Simulation simulation, Cooja cooja) throws IOException {
        String answers = System.getProperty("motekey.answers");
        if (answers == null) {
            throw new MoteException("the recorder is started by `motekey sim --engine cooja`");
        }
        this.simulation = simulation;
        var requests = new BufferedReader(new InputStreamReader(System.in, US_ASCII));
        session = new RecorderSession(requests,
                                      new BufferedWriter(new FileWriter(answers, US_ASCII)), this);
    }

    @Override
    public void startPlugin() {
        simulation.invokeSimulationThread(() -> {
            for (Mote mote : simulation.getMotes()) {
                session.add(mote.getID(), ((MicazMote) mote).node());
            }
            session.start();
        });
    }

    @Override
    public void execute(long time) {
        session.pause();
    }

    @Override
    public long nowUs() {
        return simulation.getSimulationTime();
    }

    @Override
    public void pauseAt(long us) {
        remove();
        simulation.scheduleEvent(this, us);
    }

    /** There is nothing to save, and Cooja's own way out would wait for this thread. */
    @Override
    public void quit() {
        Runtime.getRuntime().halt(0);
    }

    @Override
    public void closePlugin() {}

    @Override
    public JInternalFrame getCooja() {
        return null;
    }

    @Override
    public Collection<Element> getConfigXML() {
        return null;
    }

    @Override
    public boolean setConfigXML(Collection<Element> config, boolean isVisible) {
        return true;
    }
}

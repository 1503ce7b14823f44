package org.motekey.micaz;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;

import java.io.BufferedReader;
import java.io.IOException;
import java.io.Writer;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.Map;
import java.util.TreeMap;

/**
 * Reports a run to `motekey sim`, and answers its requests while the simulator stands still. The
 * other end is motekey.sim.cooja_protocol, which describes the lines that pass.
 *
 * <p>Events bear the simulator's time, not a board's: so they are in order, and a meter that is
 * read at one is read at its time.
 */
public final class RecorderSession {
    /** The simulator. */
    public interface Control {
        long nowUs();

        /** Calls {@link RecorderSession#pause} at this time, and at no time given before. */
        void pauseAt(long us);

        /** Nobody is listening any more. */
        void quit();
    }

    private static final HexFormat HEX = HexFormat.of();
    private static final long NS_PER_US = 1000;

    private final BufferedReader requests;
    private final Writer answers;
    private final Control control;
    private final Map<Integer, Node> nodes = new TreeMap<>();
    private long untilNs;

    public RecorderSession(BufferedReader requests, Writer answers, Control control) {
        this.requests = requests;
        this.answers = answers;
        this.control = control;
    }

    public void add(int id, Node node) {
        nodes.put(id, node);
        node.setListener(new Node.Listener() {
            @Override
            public void line(long cycle, byte[] raw) {
                long beforeNs = untilNs;
                if (converse(event("line", id) + HEX.formatHex(raw)) && untilNs != beforeNs) {
                    schedulePause();
                }
            }

            @Override
            public void frame(long cycle, byte[] bytes) {
                int afterLength = Math.min(1, bytes.length);
                try {
                    answers.write(event("frame", id)
                                  + HEX.formatHex(bytes, afterLength, bytes.length) + "\n");
                } catch (IOException error) {
                    control.quit();
                }
            }

            @Override
            public void fault() {
                Board board = node.board();
                converse(event("fault", id) + board.fault() + " " + board.faultPc() + " "
                         + HEX.formatHex(board.faultText().getBytes(UTF_8)));
            }
        });
    }

    /** Once the nodes are added, and before any has run. */
    public void start() {
        awaitRun("ready");
    }

    public void pause() {
        // Output that is still held would come after a reboot, or be missing at the end.
        nodes.values().forEach(Node::visit);
        awaitRun("time");
    }

    private void awaitRun(String news) {
        if (converse(news)) {
            schedulePause();
        }
    }

    private void schedulePause() {
        control.pauseAt((untilNs + NS_PER_US - 1) / NS_PER_US);
    }

    /** A pause is rounded up to a microsecond, but what comes before it must not seem later. */
    private String event(String name, int id) {
        return name + " " + Math.min(control.nowUs() * NS_PER_US, untilNs) + " " + id + " ";
    }

    /** Tells the news, and answers requests until one is to run. False if none will come. */
    private boolean converse(String news) {
        for (String[] words = exchange(news); words != null; words = exchange(answer(words))) {
            if (words[0].equals("run")) {
                untilNs = Long.parseLong(words[1]);
                return true;
            }
        }
        control.quit();
        return false;
    }

    private String[] exchange(String answer) {
        try {
            answers.write(answer + "\n");
            answers.flush();
            String request = requests.readLine();
            return request == null ? null : request.split(" ");
        } catch (IOException error) {
            return null;
        }
    }

    private void enterRoom(int driftPpb, byte[] dbm) {
        var noise = ByteBuffer.allocateDirect(dbm.length).put(dbm).flip();
        for (Node node : nodes.values()) {
            node.board().setNoise(noise);
            node.board().setDrift(driftPpb);
        }
    }

    private String answer(String[] words) {
        if (words[0].equals("room")) {
            enterRoom(Integer.parseInt(words[1]), HEX.parseHex(words[2].replace("-", "")));
            return "ok";
        }
        Node node = nodes.get(Integer.valueOf(words[1]));
        Board board = node.board();
        return "ok " + switch (words[0]) {
            case "meter" -> Arrays.stream(board.meter()).mapToObj(Long::toString)
                                .collect(joining(" "));
            case "peak" -> Integer.toString(board.peakRam());
            case "ram" -> HEX.formatHex(board.readRam(Integer.parseInt(words[2]),
                                                      Integer.parseInt(words[3])));
            case "unfinished" -> HEX.formatHex(node.takeUnfinishedLine());
            case "type" -> {
                node.serialWrite(HEX.parseHex(words[2].replace("-", "")));
                yield "";
            }
            case "ground" -> {
                node.groundPin(Integer.parseInt(words[2]), Integer.parseInt(words[3]),
                               words[4].equals("1"));
                yield "";
            }
            case "reboot" -> {
                node.reboot();
                yield "";
            }
            case "off" -> {
                node.switchOff();
                yield "";
            }
            case "adc" -> {
                board.setAdc(Integer.parseInt(words[2]), Integer.parseInt(words[3]), 0);
                yield "";
            }
            default -> throw new MoteException("unknown request: " + words[0]);
        };
    }
}

package locmend.probe;

import java.io.File;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.charset.StandardCharsets;

/** The folder that locmend reads after the run. A failure to write there never reaches a test. */
final class Capture {
    private static final String PATH = System.getenv("LOCMEND_CAPTURE_DIR");
    static final File FOLDER = PATH == null ? null : new File(PATH);
    /** For heal's report. In the user's own runs, a picture must not hold up a test that passes. */
    static final boolean WANTS_SCREENSHOTS = "1".equals(System.getenv("LOCMEND_TAKE_SCREENSHOTS"));
    static final boolean WANTS_FEW_SCREENSHOTS = "few".equals(System.getenv("LOCMEND_TAKE_SCREENSHOTS"));

    private Capture() {}

    /** Tells the user why something was not captured. */
    static void note(String reason) {
        append(new File(FOLDER, "notes.txt"), reason);
    }

    static void append(File file, String line) {
        write(file, (line + "\n").getBytes(StandardCharsets.UTF_8), true);
    }

    static void write(File file, byte[] bytes, boolean appends) {
        try (OutputStream out = new FileOutputStream(file, appends)) {
            out.write(bytes);
        } catch (IOException unwritable) {
            // There is nowhere left to say so, and locmend goes on without the recording.
        }
    }

    static String quote(String text) {
        StringBuilder json = new StringBuilder("\"");
        for (char character : text.toCharArray()) {
            if (character == '"' || character == '\\') {
                json.append('\\').append(character);
            } else if (character < ' ') {
                json.append(String.format("\\u%04x", (int) character));
            } else {
                json.append(character);
            }
        }
        return json.append('"').toString();
    }
}

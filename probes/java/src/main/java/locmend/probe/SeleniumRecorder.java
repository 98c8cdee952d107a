package locmend.probe;

import java.io.ByteArrayInputStream;
import java.io.InputStream;
import java.nio.charset.StandardCharsets;
import java.util.Base64;
import java.util.Map;
import java.util.Scanner;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Supplier;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.openqa.selenium.remote.http.Contents;
import org.openqa.selenium.remote.http.HttpClient;
import org.openqa.selenium.remote.http.HttpMethod;
import org.openqa.selenium.remote.http.HttpRequest;
import org.openqa.selenium.remote.http.HttpResponse;

/** Writes down one browser's lookups and actions, and the page at each lookup. */
@SuppressWarnings({"deprecation", "removal"}) // What replaces these methods is not in older releases.
final class SeleniumRecorder {
    private static final String WATCH = script("watch.js");
    private static final String LOOK =
            Capture.quote("return (\n" + script("look.js") + "\n)(\n" + WATCH + "\n, ...arguments)");
    private static final Pattern COMMAND = Pattern.compile("(/session/[^/]+)(?:/(element|shadow)/([^/]+))?/(.+)");
    private static final Pattern ACTION =
            Pattern.compile("click|value|clear|url|back|forward|refresh|actions|frame.*|window|alert/.*");
    private static final Pattern HIT = Pattern.compile("\"(?:element|shadow)-6066-11e4-\\w+-\\w+\"");
    private static final Pattern NO_HITS = Pattern.compile("\"hits\": ?0\\b");
    /** The browser tells each of these only once, so one that the probe meets is the test's answer. */
    private static final Pattern TOLD_ONCE = Pattern.compile("\"error\": ?\"(?:unexpected alert open|timeout)\"");
    private static final Pattern PICTURE = Pattern.compile("\"value\": ?\"([^\"]+)\"");
    private static final long IMPLICIT_WAIT_NANOS = 250_000_000;
    private static final long POLL_NANOS = 1_000_000_000;
    private static final int MAX_FAILED_LOOKS = 10;

    private final HttpClient client;
    /** The lookups since the last action. Waits and proxies repeat them: a hit is read once, a miss once a second. */
    private final Map<String, Sighting> sightings = new ConcurrentHashMap<>();
    private int failedLooks;

    private static final class Sighting {
        final long time = System.nanoTime();
        final boolean hasHit;

        Sighting(boolean hasHit) {
            this.hasHit = hasHit;
        }
    }

    SeleniumRecorder(HttpClient client) {
        this.client = client;
    }

    HttpResponse execute(HttpRequest request) {
        Matcher command = COMMAND.matcher(request.getUri());
        boolean isPost = request.getMethod() == HttpMethod.POST;
        if (isPost && request.getUri().equals("/session")) {
            HttpResponse response = client.execute(request);
            quietly(() -> watchEveryDocument(Contents.string(response)));
            return response;
        }
        if (!command.matches()) {
            return client.execute(request);
        }
        String name = command.group(4);
        if (isPost && (name.equals("element") || name.equals("elements"))) {
            return find(request, command);
        }
        HttpResponse response = client.execute(request);
        boolean isAction = isPost && ACTION.matcher(name).matches();
        if (isAction || name.equals("shadow")) {
            quietly(() -> record(command, request, response, null));
        }
        if (isAction) {
            sightings.clear();
        }
        return response;
    }

    /** The look comes first, so that nothing stands between finding an element and using it. */
    private HttpResponse find(HttpRequest request, Matcher command) {
        Attempt attempt = Attempt.of(new Caller());
        String key = quietly(() -> attempt.name + request.getUri() + Contents.string(request));
        Sighting last = key == null ? null : sightings.get(key);
        boolean isKnown = last != null && (last.hasHit || System.nanoTime() - last.time < POLL_NANOS);
        boolean mayLook = key != null && failedLooks < MAX_FAILED_LOOKS;
        HttpResponse before = mayLook && !isKnown ? look(attempt, request, command) : null;
        if (isToldOnce(before)) {
            return before;
        }
        long started = System.nanoTime();
        HttpResponse response = client.execute(request);
        boolean hasWaited = System.nanoTime() - started > IMPLICIT_WAIT_NANOS;
        quietly(() -> {
            String answer = Contents.string(response);
            if (!mayLook || !(response.isSuccessful() || answer.contains("no such element"))) {
                return record(command, request, response, null);
            }
            boolean hasHit = HIT.matcher(answer).find();
            boolean hadHit = isKnown ? last.hasHit : !NO_HITS.matcher(textOf(before)).find();
            boolean hasChanged = hasHit != hadHit || (hasWaited && !hasHit);
            HttpResponse after = hasChanged && !hasAlert(command) ? look(attempt, request, command) : null;
            if (!isKnown || hasChanged) {
                sightings.put(key, new Sighting(hasHit));
                count(textOf(before).isEmpty() && textOf(after).isEmpty());
                if (!hasHit && Capture.WANTS_SCREENSHOTS) {
                    quietly(() -> photograph(attempt, command));
                }
            }
            String looks = Capture.quote(textOf(before)) + "," + Capture.quote(textOf(after));
            return record(command, request, response, "[" + looks + "]");
        });
        return response;
    }

    private HttpResponse look(Attempt attempt, HttpRequest lookup, Matcher command) {
        String kind = "shadow".equals(command.group(2)) ? "shadow-6066-11e4-a52e-4f735466cecf"
                : "element-6066-11e4-a52e-4f735466cecf";
        String within = command.group(3) == null ? "null" : "{\"" + kind + "\":" + Capture.quote(command.group(3)) + "}";
        return quietly(() -> post(command.group(1) + "/execute/sync", "{\"script\":" + LOOK
                + ",\"args\":[" + Capture.quote(attempt.name) + "," + Contents.string(lookup) + "," + within + "]}"));
    }

    /** Any miss may be the one that fails the test, so the last picture stands. */
    private Void photograph(Attempt attempt, Matcher command) {
        if (!hasAlert(command)) {
            HttpResponse response = client.execute(new HttpRequest(HttpMethod.GET, command.group(1) + "/screenshot"));
            Matcher picture = PICTURE.matcher(textOf(response));
            if (picture.find()) {
                attempt.keepScreenshot(Base64.getMimeDecoder().decode(picture.group(1)));
            }
        }
        return null;
    }

    /** A native application, for one, finds elements but runs no script. */
    private void count(boolean hasFailed) {
        failedLooks = hasFailed ? failedLooks + 1 : 0;
        if (failedLooks == MAX_FAILED_LOOKS) {
            Capture.note("a browser would not run the probe's script, so its pages are not captured");
        }
    }

    /** Asking for its text leaves an alert open, and a script would dismiss it. */
    private boolean hasAlert(Matcher command) {
        return client.execute(new HttpRequest(HttpMethod.GET, command.group(1) + "/alert/text")).isSuccessful();
    }

    private static boolean isToldOnce(HttpResponse look) {
        return look != null && !look.isSuccessful()
                && Boolean.TRUE.equals(quietly(() -> TOLD_ONCE.matcher(Contents.string(look)).find()));
    }

    /** Only Chromium can run a script before the page's own, which is when a page crashes. */
    private HttpResponse watchEveryDocument(String session) {
        Matcher id = Pattern.compile("\"sessionId\": ?\"([^\"]+)\"").matcher(session);
        Matcher vendor = Pattern.compile("\"(goog|ms):(?:chrome|edge)Options\"").matcher(session);
        if (!id.find() || !vendor.find()) {
            return null;
        }
        return post("/session/" + id.group(1) + "/" + vendor.group(1) + "/cdp/execute",
                "{\"cmd\":\"Page.addScriptToEvaluateOnNewDocument\",\"params\":{\"source\":" + Capture.quote(WATCH) + "}}");
    }

    private HttpResponse post(String path, String json) {
        byte[] body = json.getBytes(StandardCharsets.UTF_8);
        HttpRequest request = new HttpRequest(HttpMethod.POST, path);
        request.setHeader("Content-Type", "application/json; charset=utf-8");
        request.setHeader("Content-Length", String.valueOf(body.length));
        try {
            request.setContent(Contents.bytes(body));
        } catch (LinkageError olderRelease) {
            request.setContent((Supplier<InputStream>) () -> new ByteArrayInputStream(body));
        }
        return client.execute(request);
    }

    /** Texts from the wire are kept as strings, since a proxy's answer need not be JSON. */
    private static Void record(Matcher command, HttpRequest request, HttpResponse response, String looks) {
        Caller caller = new Caller();
        Attempt.of(caller).write("webdriver.jsonl", "{\"command\":" + Capture.quote(command.group(4))
                + ",\"on\":" + Capture.quote(command.group(3) == null ? "" : command.group(3))
                + ",\"request\":" + Capture.quote(Contents.string(request))
                + ",\"response\":" + Capture.quote(Contents.string(response))
                + ",\"looks\":" + (looks == null ? "[]" : looks)
                + ",\"caller\":" + caller.toJson() + "}");
        return null;
    }

    private static String textOf(HttpResponse look) {
        return look != null && look.isSuccessful() ? Contents.string(look) : "";
    }

    /** The probe's own trouble is never the test's. */
    private static <T> T quietly(Supplier<T> work) {
        try {
            return work.get();
        } catch (RuntimeException | LinkageError cause) {
            Capture.note("the Selenium probe skipped a step after a " + cause.getClass().getName());
            return null;
        }
    }

    private static String script(String name) {
        try (Scanner text = new Scanner(SeleniumRecorder.class.getResourceAsStream(name), "UTF-8")) {
            return text.useDelimiter("\\A").next();
        }
    }
}

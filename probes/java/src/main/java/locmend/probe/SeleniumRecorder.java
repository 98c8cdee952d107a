package locmend.probe;

import java.io.ByteArrayInputStream;
import java.io.InputStream;
import java.nio.charset.StandardCharsets;
import java.util.Base64;
import java.util.Map;
import java.util.Scanner;
import java.util.Set;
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
    private static final String SETTLE = script("settle.js");
    private static final String REST = Capture.quote("return (\n" + SETTLE + "\n)(\n" + WATCH + "\n, arguments[0])");
    private static final String MISS = "{\"error\":\"no such element\"}";
    private static final String LOOK =
            Capture.quote("return (\n" + script("look.js") + "\n)(\n" + WATCH + "\n, ...arguments)");
    private static final Pattern COMMAND = Pattern.compile("(/session/[^/]+)(?:/(element|shadow)/([^/]+))?/(.+)");
    private static final Pattern ACTION =
            Pattern.compile("click|value|clear|url|back|forward|refresh|actions|frame.*|window|alert/.*");
    private static final Pattern HIT = Pattern.compile("\"(?:element|shadow)-6066-11e4-\\w+-\\w+\"");
    private static final Pattern NO_HITS = Pattern.compile("\"hits\": ?0\\b");
    /** The browser tells each of these only once, so one that the probe meets is the test's answer. */
    private static final Pattern TOLD_ONCE = Pattern.compile("\"error\": ?\"(?:unexpected alert open|timeout)\"");
    private static final Pattern TEXT = Pattern.compile("\"value\": ?\"([^\"]+)\"");
    private static final long IMPLICIT_WAIT_NANOS = 250_000_000;
    private static final long POLL_NANOS = 1_000_000_000;
    private static final int MAX_FAILED_LOOKS = 10;
    /** How long the scout waits for a page that does not come to rest. The suite's own limit is not on the wire. */
    private static final long PATIENCE_MILLIS = 10_000;
    private static final int MOST_ASKED = 3;

    private final HttpClient client;
    /** The lookups since the last action. Waits and proxies repeat them: a hit is read once, a miss once a second. */
    private final Map<String, Sighting> sightings = new ConcurrentHashMap<>();
    /** Since the last action: what stands in for a lookup, and how often the scout has had it. */
    private final Map<String, String> approved = new ConcurrentHashMap<>();
    private final Map<String, Integer> asked = new ConcurrentHashMap<>();
    /** A lookup that has worked in its test is not broken: the test waits for its element to go. */
    private final Set<String> worked = ConcurrentHashMap.newKeySet();
    private int failedLooks;
    /** Whose last lookup missed, while nothing has happened since and no picture shows it. */
    private volatile Attempt unpictured;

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
        Attempt missed = unpictured;
        // The page is about to go, as when the next test starts in the same browser.
        boolean isLeaving = request.getMethod() == HttpMethod.DELETE || (isPost && request.getUri().endsWith("/url"));
        if (missed != null && isLeaving) {
            quietly(() -> photograph(missed, request.getUri().replaceFirst("(/session/[^/]+).*", "$1")));
        }
        if (!command.matches()) {
            return client.execute(request);
        }
        String name = command.group(4);
        if (isPost && (name.equals("element") || name.equals("elements"))) {
            return find(request, command, Scout.IS_ON);
        }
        HttpResponse response = client.execute(request);
        boolean isAction = isPost && ACTION.matcher(name).matches();
        if (isAction || name.equals("shadow")) {
            quietly(() -> record(command, request, Contents.string(response), null));
        }
        if (isAction) {
            unpictured = null;
            sightings.clear();
            approved.clear();
            asked.clear();
        }
        return response;
    }

    /** The look comes first, so that nothing stands between finding an element and using it. */
    private HttpResponse find(HttpRequest request, Matcher command, boolean mayScout) {
        Attempt attempt = Attempt.of(new Caller());
        String key = quietly(() -> attempt.name + request.getUri() + Contents.string(request));
        Sighting last = key == null ? null : sightings.get(key);
        boolean isKnown = last != null && (last.hasHit || System.nanoTime() - last.time < POLL_NANOS);
        boolean mayLook = key != null && failedLooks < MAX_FAILED_LOOKS;
        String other = key == null ? null : approved.get(key);
        String lookup = other == null ? quietly(() -> Contents.string(request)) : other;
        HttpResponse before = mayLook && !isKnown ? look(attempt, lookup, command) : null;
        if (isToldOnce(before)) {
            return before;
        }
        if (mayScout && other == null && NO_HITS.matcher(textOf(before)).find() && !worked.contains(key)
                && asked.merge(key, 1, Integer::sum) <= MOST_ASKED) {
            HttpResponse told = quietly(() -> scout(attempt, key, request, command, before));
            sightings.remove(key);
            return told != null ? told : find(request, command, false);
        }
        long started = System.nanoTime();
        HttpResponse response = other == null ? client.execute(request) : post(request.getUri(), other);
        boolean hasWaited = System.nanoTime() - started > IMPLICIT_WAIT_NANOS;
        quietly(() -> {
            String answer = Contents.string(response);
            if (!mayLook || !(response.isSuccessful() || answer.contains("no such element"))) {
                return record(command, request, answer, null);
            }
            boolean hasHit = HIT.matcher(answer).find();
            if (hasHit && other == null && Scout.IS_ON) {
                worked.add(key);
            }
            boolean hadHit = isKnown ? last.hasHit : !NO_HITS.matcher(textOf(before)).find();
            boolean hasChanged = hasHit != hadHit || (hasWaited && !hasHit);
            HttpResponse after = hasChanged && !hasAlert(command.group(1)) ? look(attempt, lookup, command) : null;
            if (!isKnown || hasChanged) {
                sightings.put(key, new Sighting(hasHit));
                count(textOf(before).isEmpty() && textOf(after).isEmpty());
                boolean isNew = last == null || last.hasHit;
                boolean hasLasted = hasWaited || (!isNew && unpictured != null);
                if (hasHit || isNew) {
                    unpictured = !hasHit && Capture.WANTS_FEW_SCREENSHOTS ? attempt : null;
                }
                if (!hasHit && (Capture.WANTS_SCREENSHOTS || (Capture.WANTS_FEW_SCREENSHOTS && hasLasted))) {
                    quietly(() -> photograph(attempt, command.group(1)));
                }
            }
            String looks = Capture.quote(textOf(before)) + "," + Capture.quote(textOf(after));
            return record(command, request, answer, "[" + looks + "]");
        });
        return response;
    }

    /**
     * Waits until the element comes or the page is at rest, and then asks what may stand in for the lookup.
     * Gives an answer of the browser's that is the test's, if it met one.
     */
    private HttpResponse scout(Attempt attempt, String key, HttpRequest request, Matcher command, HttpResponse first) {
        record(command, request, MISS, "[" + Capture.quote(textOf(first)) + "]");
        long wait = Scout.waitMillis(attempt);
        if (wait < 0) {
            asked.put(key, MOST_ASKED);
            return null;
        }
        // The test has waited by itself since the scout last did.
        long patience = asked.get(key) == 1 ? PATIENCE_MILLIS : 0;
        for (long started = System.currentTimeMillis(); ; Scout.pause(100)) {
            long waited = System.currentTimeMillis() - started;
            HttpResponse rest = post(command.group(1) + "/execute/sync",
                    "{\"script\":" + REST + ",\"args\":[" + (patience - waited) + "]}");
            HttpResponse look = isToldOnce(rest) ? rest : look(attempt, Contents.string(request), command);
            if (isToldOnce(look)) {
                return look;
            }
            record(command, request, MISS, "[" + Capture.quote(textOf(look)) + "]");
            if (!NO_HITS.matcher(textOf(look)).find()) {
                return null;
            }
            if (waited >= patience || (waited >= wait && TEXT.matcher(textOf(rest)).find())) {
                if (Capture.WANTS_SCREENSHOTS) {
                    photograph(attempt, command.group(1));
                }
                String lookup = Scout.approvedLookup(attempt);
                if (lookup != null) {
                    approved.put(key, lookup);
                }
                return null;
            }
        }
    }

    private HttpResponse look(Attempt attempt, String lookup, Matcher command) {
        String kind = "shadow".equals(command.group(2)) ? "shadow-6066-11e4-a52e-4f735466cecf"
                : "element-6066-11e4-a52e-4f735466cecf";
        String within = command.group(3) == null ? "null" : "{\"" + kind + "\":" + Capture.quote(command.group(3)) + "}";
        return quietly(() -> post(command.group(1) + "/execute/sync", "{\"script\":" + LOOK
                + ",\"args\":[" + Capture.quote(attempt.name) + "," + lookup + "," + within + "]}"));
    }

    /** Any miss may be the one that fails the test, so the last picture stands. */
    private Void photograph(Attempt attempt, String session) {
        unpictured = null;
        if (!hasAlert(session)) {
            HttpResponse response = client.execute(new HttpRequest(HttpMethod.GET, session + "/screenshot"));
            Matcher picture = TEXT.matcher(textOf(response));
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
    private boolean hasAlert(String session) {
        return client.execute(new HttpRequest(HttpMethod.GET, session + "/alert/text")).isSuccessful();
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
        String source = Scout.IS_ON ? WATCH + ";\n" + SETTLE : WATCH;
        return post("/session/" + id.group(1) + "/" + vendor.group(1) + "/cdp/execute",
                "{\"cmd\":\"Page.addScriptToEvaluateOnNewDocument\",\"params\":{\"source\":" + Capture.quote(source) + "}}");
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
    private static Void record(Matcher command, HttpRequest request, String answer, String looks) {
        Caller caller = new Caller();
        Attempt.of(caller).write("webdriver.jsonl", "{\"command\":" + Capture.quote(command.group(4))
                + ",\"on\":" + Capture.quote(command.group(3) == null ? "" : command.group(3))
                + ",\"request\":" + Capture.quote(Contents.string(request))
                + ",\"response\":" + Capture.quote(answer)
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

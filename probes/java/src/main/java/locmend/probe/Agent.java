package locmend.probe;

import java.io.File;
import java.io.FileOutputStream;
import java.io.IOException;
import java.lang.instrument.ClassFileTransformer;
import java.lang.instrument.Instrumentation;
import java.nio.charset.StandardCharsets;
import java.security.ProtectionDomain;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.jar.JarEntry;
import java.util.jar.JarFile;
import java.util.jar.JarOutputStream;

/** The entry point. It loads into every JVM of a build, so it touches no class of any framework. */
public final class Agent implements ClassFileTransformer {
    private static final String HTTP_FACTORY = "org/openqa/selenium/remote/http/HttpClient$Factory";
    private static final String PLAYWRIGHT_PIPE = "com/microsoft/playwright/impl/PipeTransport";
    private static final String[][] PLUG_INS = {
        {HTTP_FACTORY, "locmend.probe.SeleniumFactory"},
        {"org/junit/platform/launcher/TestExecutionListener", "locmend.probe.PlatformListener"},
        {"org/testng/ITestNGListener", "locmend.probe.TestNgListener"},
    };

    private Agent() {}

    public static void premain(String arguments, Instrumentation instrumentation) {
        if (Capture.FOLDER == null || !Capture.FOLDER.isDirectory()) {
            return;
        }
        try {
            offerPlugIns(instrumentation);
            instrumentation.addTransformer(new Agent());
        } catch (IOException | RuntimeException | LinkageError cause) {
            Capture.note("the Java probe did not load: " + cause);
        }
    }

    /** A service whose interface this class loader lacks would fail the run, so only the others are declared. */
    private static void offerPlugIns(Instrumentation instrumentation) throws IOException {
        Map<String, String> services = new LinkedHashMap<>();
        for (String[] plugIn : PLUG_INS) {
            if (isOnClassPath(plugIn[0])) {
                services.put(plugIn[0].replace('/', '.'), plugIn[1]);
            }
        }
        if (services.isEmpty()) {
            return;
        }
        File jar = File.createTempFile("services", ".jar", Capture.FOLDER);
        try (JarOutputStream out = new JarOutputStream(new FileOutputStream(jar))) {
            for (Map.Entry<String, String> service : services.entrySet()) {
                out.putNextEntry(new JarEntry("META-INF/services/" + service.getKey()));
                out.write(service.getValue().getBytes(StandardCharsets.UTF_8));
            }
        }
        try (JarFile file = new JarFile(jar)) {
            instrumentation.appendToSystemClassLoaderSearch(file);
        }
    }

    static boolean isOnClassPath(String className) {
        return ClassLoader.getSystemResource(className + ".class") != null;
    }

    /** Changes one name in each of two classes, and none of their code. */
    @Override
    public byte[] transform(ClassLoader loader, String name, Class<?> old, ProtectionDomain domain, byte[] bytes) {
        boolean isSelenium = HTTP_FACTORY.equals(name);
        if (!isSelenium && !PLAYWRIGHT_PIPE.equals(name)) {
            return null;
        }
        String framework = isSelenium ? "Selenium" : "Playwright";
        if (loader != ClassLoader.getSystemClassLoader()) {
            Capture.note(framework + " runs in a class loader of its own, which the probe cannot enter;"
                    + " with Maven, fork a JVM and keep useSystemClassLoader on");
            return null;
        }
        byte[] changed;
        if (isSelenium) {
            // Suites set Selenium's own property, so the probe is chosen through another and then honours theirs.
            System.setProperty("locmend.http.factory", "locmend");
            changed = isOnClassPath("org/openqa/selenium/remote/http/HttpClientName")
                    ? withConstant(bytes, "webdriver.http.factory", "locmend.http.factory")
                    : null;
        } else {
            changed = withConstant(bytes, "java/util/concurrent/ArrayBlockingQueue", "locmend/probe/PlaywrightQueue");
        }
        if (changed == null) {
            Capture.note("this release of " + framework + " has no place for the probe"
                    + (isSelenium ? ", which needs Selenium 4" : ""));
        }
        return changed;
    }

    /** A class file refers to its constants by number, so one of them may change its length. */
    private static byte[] withConstant(byte[] classFile, String old, String replacement) {
        String text = new String(classFile, StandardCharsets.ISO_8859_1);
        String changed = text.replace(constant(old), constant(replacement));
        return changed.equals(text) ? null : changed.getBytes(StandardCharsets.ISO_8859_1);
    }

    private static String constant(String shortAscii) {
        return "\1\0" + (char) shortAscii.length() + shortAscii;
    }
}

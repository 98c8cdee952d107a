package locmend.runner;

import java.io.*;
import java.lang.reflect.Method;
import java.lang.reflect.Proxy;
import java.util.*;
import org.testng.*;
import org.testng.annotations.Test;
import org.testng.xml.*;

/** Surefire drops the TestNG suite files when tests are named. This puts them back, narrowed to those tests. */
public class SuiteFiles implements IAlterSuiteListener {
  private static final List<IMethodSelector> SUREFIRE_SELECTORS = new ArrayList<>();
  private static final Set<String> WANTED_CLASSES = new HashSet<>();

  /** Rules out what Surefire would, and leaves the rest to the suite file. */
  public static class Named implements IMethodSelector {
    @Override
    public boolean includeMethod(IMethodSelectorContext context, ITestNGMethod method, boolean isTest) {
      boolean isNamed = !isTest || isNamed(context, method);
      context.setStopped(!isNamed);
      return isNamed;
    }

    /** Surefire goes by the class that declares a method, and so would miss an inherited one. */
    private static boolean isNamed(IMethodSelectorContext context, ITestNGMethod method) {
      Class<?> runsIn = method.getInstance() == null ? method.getRealClass() : method.getInstance().getClass();
      ITestNGMethod asRun = (ITestNGMethod) Proxy.newProxyInstance(
          Named.class.getClassLoader(),
          new Class<?>[] {ITestNGMethod.class},
          (proxy, called, arguments) -> called.getName().equals("getRealClass") ? runsIn : called.invoke(method, arguments));
      return WANTED_CLASSES.contains(runsIn.getName())
          && SUREFIRE_SELECTORS.stream().allMatch(it -> it.includeMethod(context, asRun, true));
    }

    @Override
    public void setTestMethods(List<ITestNGMethod> methods) {}
  }

  @Override
  public void alter(List<XmlSuite> suites) {
    try {
      if (!takeOverSelectors(suites)) {
        return;
      }
      List<XmlSuite> written = new ArrayList<>();
      for (String file : configuredFiles()) {
        written.addAll(parse(file));
      }
      replace(suites, written);
    } catch (IOException | ReflectiveOperationException | LinkageError cause) {
      System.err.println("locmend runs these tests without their suite file: " + cause);
    }
  }

  /** Whether Surefire made these suites for named methods. */
  private static boolean takeOverSelectors(List<XmlSuite> suites) throws ReflectiveOperationException {
    SUREFIRE_SELECTORS.clear();
    WANTED_CLASSES.clear();
    for (XmlSuite suite : suites) {
      for (XmlTest test : suite.getTests()) {
        for (XmlMethodSelector selector : new ArrayList<>(test.getMethodSelectors())) {
          if (String.valueOf(selector.getClassName()).startsWith("org.apache.maven.surefire.")) {
            SUREFIRE_SELECTORS.add((IMethodSelector) create(selector.getClassName()));
            classesOf(test).forEach(it -> WANTED_CLASSES.add(it.getName()));
            test.getMethodSelectors().remove(selector);
            selectNamed(test);
          }
        }
      }
    }
    return !SUREFIRE_SELECTORS.isEmpty();
  }

  private static void selectNamed(XmlTest test) {
    XmlMethodSelector named = new XmlMethodSelector();
    named.setName(Named.class.getName());
    // Ahead of TestNG's own, which has 10.
    named.setPriority(1);
    test.getMethodSelectors().add(named);
  }

  @SuppressWarnings("deprecation")
  private static void replace(List<XmlSuite> suites, List<XmlSuite> written) throws ReflectiveOperationException {
    Set<String> placed = new HashSet<>();
    Set<String> listeners = new LinkedHashSet<>();
    written.removeIf(suite -> !narrow(suite, placed, listeners));
    for (String listener : listeners) {
      // TestNG has read the suites' listeners by now.
      TestNG.getDefault().addListener((ITestNGListener) create(listener));
    }
    // A class that no suite file holds runs as Surefire meant it to.
    for (XmlSuite suite : suites) {
      suite.getTests().forEach(test -> test.getXmlClasses().removeIf(it -> placed.contains(it.getName())));
      suite.getTests().removeIf(test -> test.getXmlClasses().isEmpty());
    }
    suites.removeIf(suite -> suite.getTests().isEmpty());
    suites.addAll(written);
  }

  /** Whether the suite holds a wanted class. */
  private static boolean narrow(XmlSuite suite, Set<String> placed, Set<String> listeners) {
    suite.getChildSuites().removeIf(child -> !narrow(child, placed, listeners));
    boolean isNeeded = !suite.getChildSuites().isEmpty();
    for (XmlTest test : new ArrayList<>(suite.getTests())) {
      boolean holdsWanted = false;
      for (XmlClass held : classesOf(test)) {
        if (WANTED_CLASSES.contains(held.getName())) {
          placed.add(held.getName());
          holdsWanted = true;
        }
      }
      isNeeded |= holdsWanted;
      // A <test> with only hooks sets the suite up.
      if (!holdsWanted && classesOf(test).stream().anyMatch(SuiteFiles::hasTests)) {
        suite.getTests().removeIf(it -> it == test);
      }
      selectNamed(test);
    }
    if (isNeeded) {
      listeners.addAll(suite.getListeners());
    }
    return isNeeded;
  }

  private static List<XmlClass> classesOf(XmlTest test) {
    List<XmlClass> classes = new ArrayList<>(test.getXmlClasses());
    test.getXmlPackages().forEach(it -> classes.addAll(it.getXmlClasses()));
    test.getSuite().getXmlPackages().forEach(it -> classes.addAll(it.getXmlClasses()));
    return classes;
  }

  private static boolean hasTests(XmlClass held) {
    for (Method method : held.getSupportClass().getMethods()) {
      if (method.isAnnotationPresent(Test.class)) {
        return true;
      }
    }
    return held.getSupportClass().isAnnotationPresent(Test.class);
  }

  /**
   * The files after Maven has applied profiles and properties. Surefire starts this JVM with a folder, a log's name
   * and the name of its settings in that folder; the folder's path may hold spaces.
   */
  private static List<String> configuredFiles() throws IOException {
    List<String> words = Arrays.asList(System.getProperty("sun.java.command", "").split(" "));
    Properties settings = new Properties();
    for (int name = words.size() - 1; name > 2; name--) {
      for (int start = 1; start < name - 1 && words.get(name).startsWith("surefire"); start++) {
        File file = new File(String.join(" ", words.subList(start, name - 1)), words.get(name));
        if (file.isFile()) {
          try (InputStream stream = new FileInputStream(file)) {
            settings.load(stream);
          }
        }
      }
    }
    List<String> files = new ArrayList<>();
    while (settings.containsKey("testSuiteXmlFiles" + files.size())) {
      files.add(settings.getProperty("testSuiteXmlFiles" + files.size()));
    }
    return files;
  }

  @SuppressWarnings("unchecked")
  private static Collection<XmlSuite> parse(String file) throws ReflectiveOperationException {
    Class<?> parser;
    try {
      parser = Class.forName("org.testng.xml.internal.Parser");
    } catch (ClassNotFoundException older) {
      parser = Class.forName("org.testng.xml.Parser");
    }
    return (Collection<XmlSuite>) parser.getMethod("parse").invoke(parser.getConstructor(String.class).newInstance(file));
  }

  private static Object create(String name) throws ReflectiveOperationException {
    return Class.forName(name).getDeclaredConstructor().newInstance();
  }
}

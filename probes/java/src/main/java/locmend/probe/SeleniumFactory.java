package locmend.probe;

import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Proxy;
import org.openqa.selenium.remote.http.ClientConfig;
import org.openqa.selenium.remote.http.Filter;
import org.openqa.selenium.remote.http.HttpClient;
import org.openqa.selenium.remote.http.HttpClientName;
import org.openqa.selenium.remote.http.HttpRequest;

/** Gives Selenium the HTTP client that it would have chosen, with a recorder in front. */
@HttpClientName("locmend")
public final class SeleniumFactory implements HttpClient.Factory {
    private HttpClient.Factory usual;

    @Override
    public HttpClient createClient(ClientConfig config) {
        HttpClient client = usual().createClient(config);
        SeleniumRecorder recorder = new SeleniumRecorder(client);
        // A proxy, since the interface has other methods in each release.
        return (HttpClient) Proxy.newProxyInstance(
                HttpClient.class.getClassLoader(), new Class<?>[] {HttpClient.class}, (proxy, method, arguments) -> {
                    if (method.getName().equals("execute")) {
                        return recorder.execute((HttpRequest) arguments[0]);
                    }
                    if (method.getName().equals("with")) {
                        return ((Filter) arguments[0]).andFinally((HttpClient) proxy);
                    }
                    try {
                        return method.invoke(client, arguments);
                    } catch (InvocationTargetException thrown) {
                        throw thrown.getCause();
                    }
                });
    }

    private synchronized HttpClient.Factory usual() {
        if (usual == null) {
            boolean hasNetty = Agent.isOnClassPath("org/openqa/selenium/remote/http/netty/NettyClient");
            String name = System.getProperty("webdriver.http.factory", hasNetty ? "netty" : "jdk-http-client");
            usual = HttpClient.Factory.create(name);
        }
        return usual;
    }
}

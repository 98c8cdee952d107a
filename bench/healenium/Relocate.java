import com.epam.healenium.treecomparing.HeuristicNodeDistance;
import com.epam.healenium.treecomparing.JsoupHTMLParser;
import com.epam.healenium.treecomparing.LCSPathDistance;
import com.epam.healenium.treecomparing.Node;
import com.epam.healenium.treecomparing.Path;
import com.epam.healenium.treecomparing.PathFinder;
import com.epam.healenium.treecomparing.Scored;
import java.io.BufferedReader;
import java.io.FileInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.InputStreamReader;
import java.util.ArrayList;
import java.util.List;
import java.util.StringJoiner;

/** Reads lines of "old page, new page, XPaths", split by tabs, and answers each as `locmend relocate --json` does. */
public class Relocate {
    /** healenium-web's default `score-cap`: below it, nothing is healed. */
    private static final double SCORE_CAP = 0.6;

    public static void main(String[] arguments) throws IOException {
        BufferedReader questions = new BufferedReader(new InputStreamReader(System.in));
        for (String line; (line = questions.readLine()) != null; ) {
            String[] fields = line.split("\t");
            Node oldPage = read(fields[0]);
            Node newPage = read(fields[1]);
            StringJoiner answers = new StringJoiner(",", "[", "]");
            for (int i = 2; i < fields.length; i++) {
                answers.add(answer(pathTo(oldPage, fields[i]), newPage));
            }
            System.out.println(answers);
        }
    }

    private static Node read(String file) throws IOException {
        try (InputStream html = new FileInputStream(file)) {
            return new JsoupHTMLParser().parse(html);
        }
    }

    /** The calls of healenium-web's HealingService, with the cap applied afterwards so that first place is known. */
    private static String answer(Path target, Node page) {
        PathFinder finder = new PathFinder(new LCSPathDistance(), new HeuristicNodeDistance());
        List<Scored<Node>> ranked = finder.getSortedNodes(finder.findScoresToNodes(target, page).getValue(), 1, 0);
        if (ranked.isEmpty()) {
            return "{\"verdict\":\"gone\",\"candidates\":[]}";
        }
        Scored<Node> best = ranked.get(0);
        return "{\"verdict\":\"%s\",\"candidates\":[{\"xpath\":\"%s\",\"score\":%s}]}"
                .formatted(best.getScore() >= SCORE_CAP ? "found" : "gone", xpathOf(best.getValue()), best.getScore());
    }

    private static Path pathTo(Node root, String xpath) {
        List<Node> nodes = new ArrayList<>(List.of(root));
        String[] steps = xpath.split("/");
        for (int i = 2; i < steps.length; i++) {
            String[] step = steps[i].split("[\\[\\]]");
            nodes.add(childrenNamed(nodes.get(nodes.size() - 1), step[0]).get(Integer.parseInt(step[1]) - 1));
        }
        return new Path(nodes.toArray(new Node[0]));
    }

    private static String xpathOf(Node node) {
        if (node.getParent() == null) {
            return "/" + node.getTag() + "[1]";
        }
        // Nodes that look alike are equal, so they are told apart by identity.
        long before = childrenNamed(node.getParent(), node.getTag()).stream().takeWhile(it -> it != node).count();
        return xpathOf(node.getParent()) + "/" + node.getTag() + "[" + (before + 1) + "]";
    }

    private static List<Node> childrenNamed(Node parent, String tag) {
        return parent.getChildren().stream().filter(child -> child.getTag().equalsIgnoreCase(tag)).toList();
    }
}

import java.nio.file.Files;
import java.nio.file.Path;
import org.antlr.v4.runtime.*;
import org.antlr.v4.runtime.atn.PredictionMode;
import org.antlr.v4.runtime.misc.ParseCancellationException;
import org.antlr.v4.runtime.tree.ParseTree;

/** Arguments: a generated lexer, its parser, a rule, a file of texts with a NUL between them, and seconds. */
public class Race {
    static int count(ParseTree tree) {
        int count = 1;
        for (int child = 0; child < tree.getChildCount(); child++) count += count(tree.getChild(child));
        return count;
    }

    /** In two stages, as ANTLR's manual advises for speed. */
    static ParseTree parse(String[] args, String text) throws Exception {
        var lexer = (Lexer) Class.forName(args[0]).getConstructor(CharStream.class).newInstance(CharStreams.fromString(text));
        var parser = (Parser) Class.forName(args[1]).getConstructor(TokenStream.class).newInstance(new CommonTokenStream(lexer));
        var rule = parser.getClass().getMethod(args[2]);
        parser.removeErrorListeners();
        parser.setErrorHandler(new BailErrorStrategy());
        parser.getInterpreter().setPredictionMode(PredictionMode.SLL);
        try {
            return (ParseTree) rule.invoke(parser);
        } catch (java.lang.reflect.InvocationTargetException failure) {
            if (!(failure.getCause() instanceof ParseCancellationException)) throw failure;
            parser.reset();
            parser.getInterpreter().setPredictionMode(PredictionMode.LL);
            return (ParseTree) rule.invoke(parser);
        }
    }

    public static void main(String[] args) throws Exception {
        String[] texts = Files.readString(Path.of(args[3])).split("\0");
        long began = System.nanoTime(), best = Long.MAX_VALUE;
        int nodes = 0;
        for (String text : texts) nodes += count(parse(args, text));
        while (System.nanoTime() - began < Double.parseDouble(args[4]) * 1e9) {
            long start = System.nanoTime();
            for (String text : texts) parse(args, text);
            best = Math.min(best, System.nanoTime() - start);
        }
        System.out.println(best / 1e9 + " " + nodes);
    }
}

import java.io.File;
import java.io.IOException;
import org.jacoco.core.analysis.Analyzer;
import org.jacoco.core.analysis.CoverageBuilder;
import org.jacoco.core.analysis.ILine;
import org.jacoco.core.analysis.ISourceFileCoverage;
import org.jacoco.core.tools.ExecFileLoader;

/** Prints for each line: file, number, instructions run and in all, branches taken and in all. */
final class JacocoLines {
    private JacocoLines() {}

    public static void main(String[] arguments) throws IOException {
        ExecFileLoader loader = new ExecFileLoader();
        loader.load(new File(arguments[0]));
        CoverageBuilder coverage = new CoverageBuilder();
        new Analyzer(loader.getExecutionDataStore(), coverage).analyzeAll(new File(arguments[1]));
        for (ISourceFileCoverage file : coverage.getSourceFiles()) {
            for (int number = file.getFirstLine(); number <= file.getLastLine(); number++) {
                ILine line = file.getLine(number);
                System.out.printf(
                        "%s/%s %d %d %d %d %d%n",
                        file.getPackageName(),
                        file.getName(),
                        number,
                        line.getInstructionCounter().getCoveredCount(),
                        line.getInstructionCounter().getTotalCount(),
                        line.getBranchCounter().getCoveredCount(),
                        line.getBranchCounter().getTotalCount());
            }
        }
    }
}

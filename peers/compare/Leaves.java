import java.lang.reflect.Field;
import java.nio.file.Files;
import java.nio.file.Path;
import weka.classifiers.Classifier;
import weka.classifiers.trees.Id3;
import weka.classifiers.trees.J48;
import weka.classifiers.trees.j48.ClassifierSplitModel;
import weka.core.Attribute;
import weka.core.Instance;
import weka.core.Instances;

/**
 * Arguments: j48 or id3, then pairs of ARFF files to train and to test on. For each test row it
 * prints the predicted label, the tree's leaves, and the row's path, which Weka keeps private.
 */
public class Leaves {
    public static void main(String[] arguments) throws Exception {
        for (int pair = 1; pair < arguments.length; pair += 2) {
            Classifier tree = arguments[0].equals("id3") ? new Id3() : new J48();
            tree.buildClassifier(read(arguments[pair]));
            double leaves = tree instanceof J48 j48 ? j48.measureNumLeaves() : 0;
            Instances test = read(arguments[pair + 1]);
            for (int index = 0; index < test.numInstances(); index++) {
                Instance row = test.instance(index);
                String label = test.classAttribute().value((int) tree.classifyInstance(row));
                String path = tree instanceof J48 ? j48Path(get(tree, "m_root"), row) : id3Path(tree, row);
                System.out.println(label + " " + leaves + " " + path);
            }
        }
    }

    static Instances read(String file) throws Exception {
        Instances rows = new Instances(Files.newBufferedReader(Path.of(file)));
        rows.setClassIndex(rows.numAttributes() - 1);
        return rows;
    }

    static String j48Path(Object node, Instance row) throws Exception {
        if ((Boolean) get(node, "m_isLeaf")) return ".";
        int branch = ((ClassifierSplitModel) get(node, "m_localModel")).whichSubset(row);
        return branch < 0 ? "?" : branch + "/" + j48Path(((Object[]) get(node, "m_sons"))[branch], row);
    }

    static String id3Path(Object node, Instance row) throws Exception {
        Attribute tested = (Attribute) get(node, "m_Attribute");
        if (tested == null) return ".";
        int branch = (int) row.value(tested);
        return branch + "/" + id3Path(((Object[]) get(node, "m_Successors"))[branch], row);
    }

    static Object get(Object owner, String name) throws Exception {
        for (Class<?> type = owner.getClass(); ; type = type.getSuperclass()) {
            for (Field field : type.getDeclaredFields()) {
                if (field.getName().equals(name)) {
                    field.setAccessible(true);
                    return field.get(owner);
                }
            }
        }
    }
}

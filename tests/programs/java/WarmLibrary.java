package warm;

/** Tests put it in a jar of its own, and change the edition in the class file. */
class WarmLibrary {
    static String edition() {
        return "edition 1";
    }
}

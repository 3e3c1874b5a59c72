// Yields the CPU from two methods of its own.
public class Shop {
  static void receipt() { Thread.yield(); }
  static void checkout() { receipt(); }
  public static void main(String[] words) throws Exception {
    for (int i = 0; i < 20; i++) {
      checkout();
      Thread.sleep(5);
    }
  }
}

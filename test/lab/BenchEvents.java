import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.hive.metastore.MetaStoreEventListener;
import org.apache.hadoop.hive.metastore.api.MetaException;
import org.apache.hadoop.hive.metastore.api.NotificationEvent;
import org.apache.hadoop.hive.metastore.api.Table;
import org.apache.hadoop.hive.metastore.events.AlterTableEvent;
import org.apache.hadoop.hive.metastore.messaging.MessageFactory;

/**
 * Gives `metastore bench` events to read from Hive, whose DbNotificationListener is in no installed jar.
 * It logs only the alters of the table named events, so Hive's timed writes pay nothing for it.
 */
public class BenchEvents extends MetaStoreEventListener {
  public BenchEvents(Configuration conf) {
    super(conf);
  }

  @Override
  public void onAlterTable(AlterTableEvent alter) throws MetaException {
    Table table = alter.getNewTable();
    if (!table.getTableName().equals("events")) {
      return;
    }
    MessageFactory messages = MessageFactory.getInstance();
    NotificationEvent event = new NotificationEvent(0, (int) (System.currentTimeMillis() / 1000), "ALTER_TABLE",
        messages.buildAlterTableMessage(alter.getOldTable(), table).toString());
    event.setDbName(table.getDbName());
    event.setTableName(table.getTableName());
    event.setMessageFormat(messages.getMessageFormat());
    alter.getHandler().getMS().addNotificationEvent(event);
  }
}

import java.io.File;
import java.lang.reflect.Field;
import javax.sql.DataSource;
import org.apache.shardingsphere.authority.rule.AuthorityRule;
import org.apache.shardingsphere.driver.api.yaml.YamlShardingSphereDataSourceFactory;
import org.apache.shardingsphere.infra.metadata.user.Grantee;
import org.apache.shardingsphere.mode.manager.ContextManager;

/** Starts ShardingSphere's kernel on a server file, and prints what it understood of one user. */
public final class ReadServerFile {
    public static void main(String[] args) throws Exception {
        DataSource source = YamlShardingSphereDataSourceFactory.createDataSource(new File(args[0]));
        Field field = source.getClass().getDeclaredField("contextManager");
        field.setAccessible(true);
        var metadata = ((ContextManager) field.get(source)).getMetaDataContexts().getMetaData();
        var authority = metadata.getGlobalRuleMetaData().getSingleRule(AuthorityRule.class);
        var user = authority.findUser(new Grantee(args[1], "localhost")).orElseThrow();
        var privileges = authority.findPrivileges(user.getGrantee()).orElseThrow();
        System.out.printf("user=%s password=%s orders=%s payroll=%s%n", user.getGrantee(), user.getPassword(),
                privileges.hasPrivileges("orders"), privileges.hasPrivileges("payroll"));
        System.out.println("sql-show=" + metadata.getProps().getProps().get("sql-show"));
        System.exit(0);
    }
}

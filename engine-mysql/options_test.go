package mysql_test

import (
	"io"
	"net"
	"strings"
	"testing"

	mysql "github.com/any-db-mcp/any-db-mcp/engine-mysql"
	"github.com/any-db-mcp/any-db-mcp/engine-mysql/mysqltest"
	"github.com/any-db-mcp/any-db-mcp/mcpcore/engine"
	"github.com/any-db-mcp/any-db-mcp/mcpcore/enginetest/testdb"
)

// configured adds options to a connection of the operator's. They are written as in a URL, without its escapes.
func configured(cfg engine.Config, query string) engine.Config {
	cfg.Getenv = func(string) string { return "" }
	for pair := range strings.SplitSeq(query, "&") {
		key, value, _ := strings.Cut(pair, "=")
		cfg.Options = append(cfg.Options, engine.Option{Key: strings.ToLower(key), Value: value})
	}
	return cfg
}

func TestOptionsApplyToEveryCall(t *testing.T) {
	eachFlavor(t, func(t *testing.T, db database) {
		isolation := "@@transaction_isolation"
		if db.flavor == mysqltest.MariaDB {
			isolation = "@@tx_isolation"
		}
		db.Exec(t, "CREATE TABLE t (n int)")
		for _, test := range [][3]string{
			{"group_concat_max_len=77", "@@group_concat_max_len", "77"},
			{"sql_mode='ANSI_QUOTES,PIPES_AS_CONCAT'", "'a' || 'b'", "'ab'"},
			{"sql_mode=CONCAT(@@sql_mode, ',PIPES_AS_CONCAT')", "'a' || 'b'", "'ab'"},
			{"sessionVariables=sql_mode=ANSI_QUOTES,PIPES_AS_CONCAT,@tenant='a,b';foreign_key_checks=OFF",
				"@tenant || (@@foreign_key_checks + 0)", "'a,b0'"},
			{"sessionVariables=autocommit=1,character_set_client=gbk", "@@autocommit, @@character_set_client",
				"0 'utf8mb4'"},
			{"charset=sjis&characterEncoding=Big5", "@@character_set_client, '表'", "'utf8mb4' '表'"},
			{"collation=utf8_bin", "'a' = 'A'", "0"},
			{"connectionCollation=gbk_chinese_ci", "'a' = 'A', @@character_set_connection", "1 'utf8mb4'"},
			{"transactionIsolation=READ_COMMITTED", isolation, "'READ-COMMITTED'"},
			{"tx_isolation='SERIALIZABLE'", isolation, "'SERIALIZABLE'"},
			{"initSql=SET NAMES utf8 COLLATE utf8_bin; SET SESSION TRANSACTION ISOLATION LEVEL READ UNCOMMITTED",
				"'a' = 'A', " + isolation, "0 'READ-UNCOMMITTED'"},
			{"time_zone=' 08:00'", "@@time_zone", "'+08:00'"},
			{"timezone=UTC", "@@time_zone", "'+00:00'"},
			{"serverTimezone=GMT-3&forceConnectionTimeZoneToSession=true", "@@time_zone", "'-03:00'"},
		} {
			conn := connect(t, configured(db.Config, test[0]))
			equal(t, test[0], read(t, conn, "SELECT "+test[1]), test[2])
			must(t, begin(t, conn, "INSERT INTO t VALUES (1)").Commit(t.Context()))
			inspect(t, conn, engine.Scope{})
			equal(t, "later, "+test[0], read(t, conn, "SELECT "+test[1]), test[2])
		}
		lexis := connect(t, configured(db.Config, "sql_mode=NO_BACKSLASH_ESCAPES,ANSI")).Dialect().Lexis
		equal(t, "what the gate is told", []bool{lexis.Backslashes, lexis.DoubleQuotedStrings}, []bool{false, false})

		hurried := connect(t, configured(db.Config, "max_execution_time=50"))
		fails(t, hurried.Read(t.Context(), statement(engine.KindRead, "SELECT SLEEP(20)"), &table{}),
			engine.CodeTimeout)
		refusal(t, configured(db.Config, "sessionVariables=no_such=1"), "no_such")
		refusal(t, configured(db.Config, "sql_mode=SLOPPY"), "option sql_mode")
	})
}

func TestRoleOption(t *testing.T) {
	eachFlavor(t, func(t *testing.T, db database) {
		cfg, role := mysqltest.Reader(t, db.Database), testdb.UniqueName("role")
		db.Exec(t, "CREATE TABLE t AS SELECT 7 n; CREATE ROLE "+role, "GRANT SELECT ON t TO "+role,
			"GRANT "+role+" TO "+cfg.User,
			"REVOKE SELECT ON "+cfg.Database+".* FROM "+cfg.User)
		defer db.Exec(t, "DROP ROLE "+role)
		for _, query := range []string{"role=" + role, "initSql=SET ROLE '" + role + "'"} {
			equal(t, query, read(t, connect(t, configured(cfg, query)), "SELECT n FROM t"), "7")
		}
		refusal(t, configured(cfg, "role=x`; DO 1"), "option role")
	})
}

func TestReadOnlyOptions(t *testing.T) {
	for query, want := range map[string]engine.Mode{
		"readOnly=true": engine.ReadOnly, "read_only=1": engine.ReadOnly, "readonly": engine.ReadOnly,
		"transaction_read_only='ON'&transaction_read_only=0":       engine.ReadOnly,
		"sessionVariables=@@session.tx_read_only=1":                engine.ReadOnly,
		"initSql=set session transaction read only":                engine.ReadOnly,
		"init_command=SET NAMES utf8, transaction_read_only := on": engine.ReadOnly,
		"readOnly=false&rejectReadOnly=true&tx_read_only=0":        engine.Full,
	} {
		equal(t, query, open(t, configured(engine.Config{}, query)).(engine.ModeLimiter).MaxMode(), want)
	}
}

func TestOptionsThatStopTheStart(t *testing.T) {
	for _, query := range []string{
		"socksProxyHost=proxy", "trustCertificateKeyStoreUrl=file:a.jks", "maxRows=10", "serverPubKey=key",
		"charset=binary", "port=1,2",
		"initSql=DELETE FROM t", "sessionVariables=GLOBAL read_only=0", "transactionIsolation=NONE",
		"tlsVersions=TLSv1.1", "collation=a b",
	} {
		cfg := configured(engine.Config{}, query)
		_, err := mysql.New().Open(cfg)
		fails(t, err, engine.CodeInvalidArgument, cfg.Options[0].Key)
	}
	open(t, configured(engine.Config{}, "maxRows=-1&dnsSrv=false"))
}

func TestTheModelSetsOnlyHarmlessVariables(t *testing.T) {
	eachFlavor(t, func(t *testing.T, db database) {
		fromModel := func(query string) engine.Config {
			cfg := configured(db.Config, query)
			cfg.Getenv = nil
			return cfg
		}
		conn := connect(t, fromModel("group_concat_max_len=77&pool_size=5&transaction_read_only=0"))
		equal(t, "a harmless one", read(t, conn, "SELECT @@group_concat_max_len"), "77")
		for _, query := range []string{
			"foreign_key_checks=0", "sql_safe_updates=0", "group_concat_max_len=SLEEP(1)",
			"sessionVariables=sql_log_bin=0", "initSql=SET @a = 1",
		} {
			connector, err := mysql.New().Open(fromModel(query))
			if err == nil {
				_, err = connector.Connect(t.Context())
			}
			fails(t, err, engine.CodeInvalidArgument, "cannot be set through the connect tool")
		}
	})
}

func TestLatin1ColumnsThatHoldUTF8(t *testing.T) {
	eachFlavor(t, func(t *testing.T, db database) {
		db.Exec(t, "CREATE TABLE t (id int, `cité` varchar(300) CHARACTER SET latin1)",
			"INSERT INTO t VALUES (1, _binary'Orléans'), (2, 'Orléans')")
		conn := connect(t, configured(db.Config, "charset=latin1"))
		equal(t, "found", read(t, conn, "SELECT id, cité FROM t WHERE cité = 'Orléans' AND cité = ?",
			engine.TextValue("Orléans")), "1 'Orléans'")

		var everyLaterByte strings.Builder
		for r := 'Ā'; r < 'Ā'+64; r++ {
			everyLaterByte.WriteRune(r)
		}
		text := everyLaterByte.String() + "à 日本 😀"
		tx := begin(t, conn, "INSERT INTO t VALUES (3, '"+text+"')")
		write(t, tx, "INSERT INTO t VALUES (3, ?)", engine.TextValue(text))
		must(t, tx.Commit(t.Context()))
		equal(t, "stored", db.Rows(t, "SELECT CAST(cité AS BINARY) FROM t WHERE id = 3"), [][]string{{text}, {text}})
		equal(t, "read back", read(t, conn, "SELECT cité FROM t WHERE id = 3 LIMIT 1"), "'"+text+"'")

		var notices []string
		shown := table{}
		must(t, conn.Read(t.Context(),
			notifying(statement(engine.KindRead, "SELECT cité FROM t WHERE id = 2"), &notices), &shown))
		equal(t, "true latin1", shown.String(), "Orléans")
		equal(t, "notices", len(notices), 1)
		tx = begin(t, conn)
		_, err := tx.Exec(t.Context(), statement(engine.KindRead, "SELECT cité FROM t WHERE id = 2"), &table{})
		fails(t, err, engine.CodeRefused, "cannot write back")
		must(t, tx.Rollback(t.Context()))
	})
}

// silentServer waits for its client to speak first, and then gives this answer.
func silentServer(t *testing.T, answer string) engine.Config {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	must(t, err)
	t.Cleanup(func() { listener.Close() })
	go func() {
		for conn, err := listener.Accept(); err == nil; conn, err = listener.Accept() {
			go func() {
				defer conn.Close()
				if _, err := io.ReadFull(conn, make([]byte, 8)); err == nil {
					io.WriteString(conn, answer) //nolint:errcheck // The client shows any failure.
				}
			}()
		}
	}()
	return engine.Config{Host: "127.0.0.1", Port: listener.Addr().(*net.TCPAddr).Port}
}

func TestAnotherKindOfServerIsNamed(t *testing.T) {
	t.Parallel()
	refusal(t, configured(silentServer(t, "N"), "timeout=10m"), "taken for MySQL", "PostgreSQL", "DB_TYPE")
	refusal(t, configured(silentServer(t, ""), "timeout=500ms"), "taken for MySQL", "did not answer", "DB_TYPE")
}

func TestHostsFailOver(t *testing.T) {
	eachFlavor(t, func(t *testing.T, db database) {
		db.Exec(t, "CREATE TABLE t (n int)")
		cfg := configured(db.Config, "connectTimeout=2000")
		silent := testdb.Address(silentServer(t, ""))
		cfg.Type, cfg.Host, cfg.Port = "mysql", silent+","+testdb.Address(db.Config), 0
		conn := connect(t, cfg)
		equal(t, "a read", read(t, conn, "SELECT COUNT(*) FROM t"), "0")
		_, err := conn.Begin(t.Context())
		fails(t, err, engine.CodeConnectionFailed, "only for reads", "failOverReadOnly")
		must(t, begin(t, connect(t, configured(cfg, "failOverReadOnly=false")),
			"INSERT INTO t VALUES (1)").Commit(t.Context()))

		cfg.Password = "wrong"
		refusal(t, cfg, silent, "Access denied")
	})
}

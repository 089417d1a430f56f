package e2e

import (
	"encoding/json"
	"io"
	"net"
	"net/http"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"go.uber.org/zap"
	"go.uber.org/zap/zaptest/observer"

	"metastore/internal/config"
	"metastore/internal/server"
	"metastore/internal/store/storetest"
	"metastore/thrift/hms"
)

// watched is a server of one test's own, with its log and its HTTP port.
type watched struct {
	*env
	log  *observer.ObservedLogs
	http string // host and port
}

// watch starts a server on SQLite, with settings as names and values.
func watch(t *testing.T, settings ...string) *watched {
	return watchOn(t, t.TempDir()+"/metastore.db", settings...)
}

func watchOn(t *testing.T, database string, settings ...string) *watched {
	free, err := new(net.ListenConfig).Listen(t.Context(), "tcp", "127.0.0.1:0")
	require.NoError(t, err)
	require.NoError(t, free.Close())
	_, port, _ := net.SplitHostPort(free.Addr().String())
	core, log := observer.New(zap.InfoLevel)
	settings = append(settings, config.Warehouse.Name, t.TempDir(), config.HTTPPort.Name, port)
	uri := serve(t, server.Options{Settings: storetest.Settings(database, settings...), Log: zap.New(core)})
	w := &watched{newEnv(t, &target{uri: uri}), log, free.Addr().String()}
	log.TakeAll()
	return w
}

// lines returns the fields of what one logger has written since the last look at any.
func (w *watched) lines(logger string) (lines []map[string]any) {
	for _, entry := range w.log.TakeAll() {
		if entry.LoggerName == logger {
			lines = append(lines, entry.ContextMap())
		}
	}
	return lines
}

// scrape returns the values of all series, by their names with labels.
func (w *watched) scrape() map[string]string {
	response, err := http.Get("http://" + w.http + "/metrics")
	w.NoError(err)
	page, err := io.ReadAll(response.Body)
	w.NoError(err)
	w.NoError(response.Body.Close())
	w.Equal(http.StatusOK, response.StatusCode)
	series := map[string]string{}
	for line := range strings.Lines(string(page)) {
		if name, value, _ := strings.Cut(strings.TrimSpace(line), " "); name != "#" {
			series[name] = value
		}
	}
	return series
}

func (w *watched) awaitSeries(want map[string]string) {
	w.t.Helper()
	w.Eventually(func() bool {
		series := w.scrape()
		for name, value := range want {
			if series[name] != value {
				return false
			}
		}
		return true
	}, time.Minute, 5*time.Millisecond, "%v", want)
}

func TestMetricsCountCallsByMethodAndOutcome(t *testing.T) {
	w := watch(t)
	w.create(w.newTable("t"))
	w.table("t")
	_, err := w.GetTable(w.ctx, w.db, "absent")
	w.Error(err)
	w.Subset(w.scrape(), map[string]string{
		`metastore_calls_total{method="get_table",outcome="ok"}`:      "2",
		`metastore_calls_total{method="get_table",outcome="refused"}`: "1",
		`metastore_calls_total{method="get_table",outcome="failed"}`:  "0",
		`metastore_call_duration_seconds_count{method="get_table"}`:   "3",
		"metastore_connections_open":                                  "1",
	})
}

func TestUnusedAndInventedMethodsMakeNoSeries(t *testing.T) {
	w := watch(t)
	before := w.scrape()
	w.rawCall("invented", nil)
	w.rawCall("\xff", nil)
	after := w.scrape()
	w.Len(after, len(before))
	w.Equal("2", after["metastore_unknown_method_calls_total"])
	w.NotContains(after, `metastore_call_duration_seconds_count{method="get_table"}`)
}

func TestMetricsCountEachWaitingRequestForLocksOnce(t *testing.T) {
	storetest.Each(t, func(t *testing.T, database string) {
		w := watchOn(t, database)
		for range 3 {
			_, err := w.Lock(w.ctx, &hms.LockRequest{Component: []*hms.LockComponent{
				{Type: hms.LockType_EXCLUSIVE, Level: hms.LockLevel_DB, Dbname: "a"},
				{Type: hms.LockType_EXCLUSIVE, Level: hms.LockLevel_DB, Dbname: "b"},
			}})
			w.NoError(err)
		}
		w.Subset(w.scrape(), map[string]string{"metastore_database_up": "1", "metastore_waiting_locks": "2", "metastore_pending_deletes": "0"})
	})
}

func TestMetricsCountABlockedDelete(t *testing.T) {
	w := watch(t)
	w.create(w.newTable("t"))
	w.create(w.newExternalTable("sharer", w.dbDir+"/t"))
	w.NoError(w.DropTable(w.ctx, w.db, "t", true))
	w.Subset(w.scrape(), map[string]string{"metastore_blocked_deletes_total": "1", "metastore_failed_deletes_total": "0"})
}

func TestTheAuditLogSaysWhoChangedWhatAndLeavesOutReadsAndLocks(t *testing.T) {
	w := watch(t)
	_, err := w.SetUgi(w.ctx, "ada", nil)
	w.NoError(err)
	w.create(w.newTable("Orders"))
	w.Error(w.CreateTable(w.ctx, w.newTable("orders")))
	w.NoError(w.Unlock(w.ctx, &hms.UnlockRequest{Lockid: 1}))
	address, object := w.LocalAddr().String(), w.db+".orders"
	w.Equal([]map[string]any{
		{"user": "ada", "address": address, "method": "create_table", "object": object, "outcome": "ok"},
		{"user": "ada", "address": address, "method": "create_table", "object": object, "outcome": "refused", "exception": "AlreadyExistsException"},
	}, w.lines("audit"))
}

func TestTheAuditLogNamesWhatEachKindOfChangeIsAbout(t *testing.T) {
	w := watch(t)
	logged := func(object string, details map[string]any) {
		t.Helper()
		lines := w.lines("audit")
		w.Len(lines, 1)
		w.Equal(object, lines[0]["object"])
		w.Subset(lines[0], details)
	}
	_ = w.AlterTable(w.ctx, w.db, "old", w.newTable("new"))
	logged(w.db+".old", map[string]any{"other_objects": []any{w.db + ".new"}})
	_ = w.DropTable(w.ctx, "@spark#sales", "t", true)
	logged("spark.sales.t", map[string]any{"options": []any{"deleteData=true"}})
	_, _ = w.ExchangePartition(w.ctx, nil, "a", "b", "c", "d")
	logged("a.b", map[string]any{"other_objects": []any{"c.d"}})
	_, _ = w.DropPartition(w.ctx, "a", "b", []string{"2024", "eu"}, false)
	logged("a.b", map[string]any{"partitions": []any{"2024/eu"}})
	_, _ = w.GrantRole(w.ctx, "admin", "eve", hms.PrincipalType_USER, "ada", hms.PrincipalType_USER, true)
	logged("admin", map[string]any{"principals": []any{"eve"}, "options": []any{"grant_option=true"}})

	request := &hms.GrantRevokePrivilegeRequest{RequestType: hms.GrantRevokeType_REVOKE, Privileges: &hms.PrivilegeBag{}}
	for _, user := range []string{"bob", "eve"} {
		request.Privileges.Privileges = append(request.Privileges.Privileges, &hms.HiveObjectPrivilege{
			HiveObject:    &hms.HiveObjectRef{ObjectType: hms.HiveObjectType_TABLE, DbName: new("a"), ObjectName: new("b")},
			PrincipalName: user, GrantInfo: &hms.PrivilegeGrantInfo{Privilege: "SELECT"},
		})
	}
	_, _ = w.GrantRevokePrivileges(w.ctx, request)
	logged("a.b", map[string]any{"actions": []any{"REVOKE"}, "principals": []any{"bob", "eve"}, "privileges": []any{"SELECT"}})
}

func TestABatchIsOneShortLineOfTheAuditLog(t *testing.T) {
	w := watch(t)
	partitions := make([]*hms.Partition, 40_000)
	for i := range partitions {
		partitions[i] = &hms.Partition{DbName: &w.db, TableName: new("absent"), Values: []string{strconv.Itoa(i)}}
	}
	_, err := w.AddPartitions(w.ctx, partitions)
	w.Error(err)
	lines := w.lines("audit")
	w.Len(lines, 1)
	w.Subset(lines[0], map[string]any{"object": w.db + ".absent", "partitions": []any{"0", "1", "2", "3", "4"}, "partitions_left_out": int64(39_995)})
	w.NotContains(lines[0], "other_objects")
}

func TestTheAuditLogCutsNames(t *testing.T) {
	w := watch(t)
	_, err := w.SetUgi(w.ctx, strings.Repeat("u", 1024), nil)
	w.NoError(err)
	w.Error(w.DropTable(w.ctx, strings.Repeat(" ", 5000)+"sales", strings.Repeat("t", 1<<20), false))
	line := w.lines("audit")[0]
	w.Regexp(`^u{700,800}\.\.\.$`, line["user"])
	w.Regexp(`^sales\.t{700,800}\.\.\.$`, line["object"])
}

func TestTheAuditLogHoldsNoValuesOfProperties(t *testing.T) {
	w := watch(t)
	table := w.newTable("t")
	table.Parameters["password"] = "hunter2"
	table = w.create(table)
	table.Parameters["password"] = "hunter4"
	err := w.AlterTableWithEnvironmentContext(w.ctx, w.db, "t", table, withContext("expected_parameter_key", "password", "expected_parameter_value", "hunter3"))
	w.ErrorContains(err, "hunter")
	lines := w.lines("audit")
	w.Len(lines, 2)
	text, err := json.Marshal(lines)
	w.NoError(err)
	w.NotContains(string(text), "hunter")
}

func TestTheAuditLogAndTheLogOfSlowCallsCanBeTurnedOff(t *testing.T) {
	w := watch(t, config.AuditLog.Name, "false", config.SlowCall.Name, "0")
	w.create(w.newTable("t"))
	w.Empty(w.log.All())
}

func TestASlowCallIsLoggedWithItsObject(t *testing.T) {
	w := watch(t, config.SlowCall.Name, "1ns")
	_, err := w.GetTable(w.ctx, "sales", "orders")
	w.Error(err)
	lines := w.lines("slow")
	w.Len(lines, 1)
	w.Subset(lines[0], map[string]any{"method": "get_table", "object": "sales.orders", "user": "", "address": w.LocalAddr().String()})
	w.Positive(lines[0]["took"])
}

// probe connects, sends some bytes, and ends the connection in one way.
func (w *watched) probe(address, text string, end func(*net.TCPConn)) {
	conn, err := new(net.Dialer).DialContext(w.ctx, "tcp", address)
	w.NoError(err)
	defer conn.Close()
	_, err = io.WriteString(conn, text)
	w.NoError(err)
	end(conn.(*net.TCPConn))
}

func halfClose(conn *net.TCPConn) {
	_ = conn.CloseWrite()
	_, _ = io.Copy(io.Discard, conn)
}

func TestProbesOfEitherPortLogNothing(t *testing.T) {
	w := watch(t)
	endings := []func(*net.TCPConn){func(*net.TCPConn) {}, func(conn *net.TCPConn) { _ = conn.SetLinger(0) }, halfClose}
	texts := []string{"", "\n", "\r\n\r\n", "GET /healthz HTTP/1.0\r\n\r\n", "OPTIONS / HTTP/1.0\r\n\r\n"}
	for i := range 1000 {
		w.probe(w.RemoteAddr().String(), texts[i%len(texts)], endings[i%len(endings)])
		w.probe(w.http, texts[i%len(texts)], endings[i%len(endings)])
	}
	w.probe(w.RemoteAddr().String(), "", halfClose) // Its end shows that all before it were accepted.
	w.awaitSeries(map[string]string{"metastore_connections_open": "1"})
	w.Empty(w.log.All())
}

func TestAClientOnAnotherTransportGetsOneHintInTheLog(t *testing.T) {
	w := watch(t)
	for hint, start := range map[string]string{
		"TLS": "\x16\x03\x01\x02\x00", "SASL": "\x01\x00\x00\x00\x05PLAIN", "compact": "\x82\x21\x01\x07set_ugi",
		"HTTP": "POST /metastore HTTP/1.1\r\n", "frames": "\x00\x00\x00\x20\x80\x01\x00\x01",
	} {
		for range 20 {
			w.probe(w.RemoteAddr().String(), start, halfClose)
		}
		entries := w.log.TakeAll()
		w.Len(entries, 1, hint)
		w.Contains(entries[0].Message, hint)
	}
}

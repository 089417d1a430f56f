package e2e

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/apache/thrift/lib/go/thrift"

	"metastore/internal/hiveexpr/exprtest"
	"metastore/thrift/hms"
)

// createFacts creates the table that the expressions were recorded on. Partition i is in the directory i.
func (e *env) createFacts(change ...func(row int, p *hms.Partition)) {
	keys, rows := exprtest.Table()
	e.create(e.newTable("facts", keys...))
	for i, row := range rows {
		p := e.newPartition("facts", row...)
		p.Sd.Location = new(fmt.Sprintf("file:%s/facts/%d", e.dbDir, i))
		for _, apply := range change {
			apply(i, p)
		}
		e.NoError(partitionErr(e.AddPartition(e.ctx, p)))
	}
}

// factRows returns the sorted numbers of the partitions in a successful reply.
func (e *env) factRows(partitions []*hms.Partition, err error) (numbers []int) {
	e.t.Helper()
	e.NoError(err)
	_, rows := exprtest.Table()
	for _, p := range partitions {
		numbers = append(numbers, slices.IndexFunc(rows, func(row []string) bool { return slices.Equal(row, p.Values) }))
	}
	slices.Sort(numbers)
	return numbers
}

func (e *env) remainingFacts() []int { return e.factRows(e.GetPartitions(e.ctx, e.db, "facts", -1)) }

var allFacts = []int{0, 1, 2, 3, 4, 5, 6, 7, 8}

func sentByHive(statement string) []byte { return exprtest.Find("cli", statement)[0] }

func (e *env) exprRequest(table string, expr []byte) *hms.PartitionsByExprRequest {
	return &hms.PartitionsByExprRequest{DbName: e.db, TblName: table, Expr: expr, MaxParts: -1}
}

func (e *env) exprDrop(table string, exprs ...[]byte) *hms.DropPartitionsRequest {
	request := e.dropPartitionsRequest(table)
	request.Parts = &hms.RequestPartsSpec{Exprs: []*hms.DropPartitionsExpr{}}
	for _, expr := range exprs {
		request.Parts.Exprs = append(request.Parts.Exprs, &hms.DropPartitionsExpr{Expr: expr})
	}
	return request
}

func TestAnExpressionSelectsPartitions(t *testing.T) {
	likeHive(t, func(e *env) {
		e.createFacts()
		for statement, want := range map[string][]int{
			"WHERE 2 < n":    {3, 5, 6},
			"WHERE s = ''":   nil,
			"WHERE s != 'a'": {0, 3, 4, 5, 6, 7, 8},
			"WHERE s = 'a' AND n = 2 AND d > DATE '2024-01-01'": {2},
		} {
			result, err := e.GetPartitionsByExpr(e.ctx, e.exprRequest("facts", sentByHive(statement)))
			e.Equal(want, e.factRows(partitionsOf(result, err)), statement)
			e.False(result.HasUnknownPartitions)
		}
		fails[*hms.NoSuchObjectException](e, partitionErr(e.GetPartitionsByExpr(e.ctx, e.exprRequest("absent", sentByHive("WHERE n < 2")))))
	})
}

func TestTheDefaultPartitionIsNullInAnExpression(t *testing.T) {
	each(t, func(e *env) {
		e.createFacts()
		for statement, want := range map[string][]int{
			"WHERE s IS NULL": {7}, "WHERE n IS NULL": {8}, "WHERE s NOT IN ('A', 'b')": {1, 2, 4, 5, 6},
		} {
			e.Equal(want, e.factRows(partitionsOf(e.GetPartitionsByExpr(e.ctx, e.exprRequest("facts", sentByHive(statement))))), statement)
		}
		renamed := e.exprRequest("facts", sentByHive("WHERE s IS NULL"))
		renamed.DefaultPartitionName = new("b")
		e.Equal([]int{3, 8}, e.factRows(partitionsOf(e.GetPartitionsByExpr(e.ctx, renamed))))
	})
}

func TestAnExpressionRequestMayLimitAndShapeItsPartitions(t *testing.T) {
	each(t, func(e *env) {
		e.createFacts()
		request := e.exprRequest("facts", exprtest.Find("hive4", "WHERE 2 < n")[0])
		request.MaxParts, request.SkipColumnSchemaForPartition = 2, new(true)
		result, err := e.GetPartitionsByExpr(e.ctx, request)
		e.Equal([]int{3, 5}, e.factRows(partitionsOf(result, err)))
		e.Empty(result.Partitions[0].Sd.Cols)

		specs, err := e.GetPartitionsSpecByExpr(e.ctx, request)
		e.NoError(err)
		e.Equal([][]string{{"/3", "/5"}}, specPaths(specs.PartitionsSpec))
		e.Empty(specs.PartitionsSpec[0].SharedSDPartitionSpec.Sd.Cols)
	})
}

func TestHive4MayReadByTextOrByNoExpression(t *testing.T) {
	each(t, func(e *env) {
		e.createFacts()
		for text, want := range map[string][]int{"": allFacts, "\xff": allFacts, "(s='a' AND n='2') OR n > 20": {2, 6}} {
			e.Equal(want, e.factRows(partitionsOf(e.GetPartitionsByExpr(e.ctx, e.exprRequest("facts", []byte(text))))), text)
		}
	})
}

func undecodableExpressions() [][]byte {
	return [][]byte{
		sentByHive("WHERE ABS(n) = 3"), sentByHive("WHERE s = 10"), sentByHive("WHERE n < 2")[:200],
		{1, 0, 'o', 'r', 'g'}, {0xfe}, []byte("n is null"), []byte("n = 'x'"),
	}
}

// On this reply, Hive lists the names and prunes them itself.
func TestAnUndecodableReadLooksLikeAnUnknownMethod(t *testing.T) {
	each(t, func(e *env) {
		e.createFacts()
		for _, expr := range undecodableExpressions() {
			request := e.exprRequest("facts", expr)
			for _, err := range []error{partitionErr(e.GetPartitionsByExpr(e.ctx, request)), partitionErr(e.GetPartitionsSpecByExpr(e.ctx, request))} {
				var exception thrift.TApplicationException
				e.ErrorAs(err, &exception)
				e.EqualValues(thrift.UNKNOWN_METHOD, exception.TypeId())
				e.Regexp("cannot be decoded|does not fit", err.Error())
			}
			fails[*hms.MetaException](e, partitionErr(e.GetPartitionNamesReq(e.ctx, request)))
		}
	})
}

func TestDropByExpressionsRemovesWhatAnySelects(t *testing.T) {
	likeHive(t, func(e *env) {
		e.createFacts()
		request := e.exprDrop("facts", sentByHive("DROP PARTITION (n < 2)"), sentByHive("DROP PARTITION (s = 10)"))
		e.Equal([]int{0, 1, 4, 7}, e.factRows(partitionsOf(e.DropPartitionsReq(e.ctx, request))))
		e.Equal([]int{2, 3, 5, 6, 8}, e.remainingFacts())
	})
}

// Not on the recorded table: Hive looks for empty parents once for each key, and with so many would walk the whole disk.
func TestDropByAnExpressionDeletesTheFiles(t *testing.T) {
	likeHive(t, func(e *env) {
		e.create(e.newTable("t", "n int"))
		e.addPartitionRows("t", "1", "2", "10")
		request := e.exprDrop("t", sentByHive("DROP PARTITION (n < 2)"))
		request.DeleteData = new(true)
		e.NoError(partitionErr(e.DropPartitionsReq(e.ctx, request)))
		e.Equal([]string{"n=10/", "n=2/"}, e.tree(e.dbDir+"/t"))
	})
}

// Hive 2.3.10 returns a partition once for each expression that selects it.
func TestOverlappingExpressionsDropEachPartitionOnce(t *testing.T) {
	each(t, func(e *env) {
		e.createFacts()
		request := e.exprDrop("facts", sentByHive("WHERE n < 2"), sentByHive("WHERE s = 'a'"), sentByHive("WHERE s = 'a'"))
		e.Equal([]int{0, 1, 2, 7}, e.factRows(partitionsOf(e.DropPartitionsReq(e.ctx, request))))
	})
}

// Hive 2.3.10 only compares the number of partitions with that of the expressions.
func TestEachExpressionOfADropMustMatchUnlessIfExists(t *testing.T) {
	each(t, func(e *env) {
		e.createFacts()
		request := e.exprDrop("facts", sentByHive("DROP PARTITION (n < 2)"), sentByHive("DROP PARTITION (n = 99)"))
		fails[*hms.NoSuchObjectException](e, partitionErr(e.DropPartitionsReq(e.ctx, request)), "expression 2")
		e.Equal(allFacts, e.remainingFacts())
		request.IfExists = true
		e.Equal([]int{0, 1, 7}, e.factRows(partitionsOf(e.DropPartitionsReq(e.ctx, request))))
	})
}

func TestADropWithoutExpressionsDropsNothing(t *testing.T) {
	likeHive(t, func(e *env) {
		e.createFacts()
		e.Empty(e.factRows(partitionsOf(e.DropPartitionsReq(e.ctx, e.exprDrop("facts")))))
		e.Equal(allFacts, e.remainingFacts())
	})
}

func TestADropNeverGuessesAtAnExpression(t *testing.T) {
	each(t, func(e *env) {
		e.createFacts()
		for _, expr := range append(undecodableExpressions(), []byte{}, []byte{0xff}, []byte(" "), []byte("n = 1")) {
			request := e.exprDrop("facts", sentByHive("DROP PARTITION (n < 2)"), expr)
			fails[*hms.MetaException](e, partitionErr(e.DropPartitionsReq(e.ctx, request)), "cannot be decoded")
		}
		e.Equal(allFacts, e.remainingFacts())
	})
}

// Hive 2.3's compiler turns the text 'false' into the constant true.
func TestADropDoesNotTrustHive2sConstantTrue(t *testing.T) {
	each(t, func(e *env) {
		e.createFacts()
		const statement = "DROP PARTITION (b = 'true', n > 2)"
		fails[*hms.MetaException](e, partitionErr(e.DropPartitionsReq(e.ctx, e.exprDrop("facts", sentByHive(statement)))), "'false'")
		e.Equal(allFacts, e.remainingFacts())
		e.Equal([]int{1, 3, 4, 6, 7}, e.factRows(partitionsOf(e.DropPartitionsReq(e.ctx, e.exprDrop("facts", exprtest.Find("hive4", "WHERE b = true")[0])))))
	})
}

func TestADropSparesAValueThatHiveWouldReadOtherwise(t *testing.T) {
	each(t, func(e *env) {
		e.create(e.newTable("t", "n int"))
		e.addPartitionRows("t", "1", "-3000000000")
		fails[*hms.MetaException](e, partitionErr(e.DropPartitionsReq(e.ctx, e.exprDrop("t", sentByHive("DROP PARTITION (n < 2)")))), "does not fit the type int")
		e.Len(e.partitionNames("t"), 2)
	})
}

// Hive checks the partitions of the earlier expressions by mistake.
func TestADropDoesNotSplitAnArchive(t *testing.T) {
	each(t, func(e *env) {
		e.createFacts(func(row int, p *hms.Partition) {
			if row == 2 || row == 3 {
				p.Parameters = map[string]string{"is_archived": "true", "archiving_level": fmt.Sprint(row - 1)}
			}
		})
		request := e.exprDrop("facts", sentByHive("DROP PARTITION (s = 'a', n = 2)"))
		request.Parts.Exprs[0].PartArchiveLevel = new(int32(2))
		fails[*hms.MetaException](e, partitionErr(e.DropPartitionsReq(e.ctx, request)), "s=a/n=2", "archive")
		e.Equal(allFacts, e.remainingFacts())

		request.IgnoreProtection = new(true)
		e.Equal([]int{2}, e.factRows(partitionsOf(e.DropPartitionsReq(e.ctx, request))))

		request.IgnoreProtection, request.Parts.Exprs[0].Expr = nil, sentByHive("DROP PARTITION (n = '10')")
		e.Equal([]int{3}, e.factRows(partitionsOf(e.DropPartitionsReq(e.ctx, request))))
	})
}

func (e *env) startRepair(rows ...string) {
	e.create(e.newTable("t", "n int", "s string"))
	e.addPartitionRows("t", rows...)
	e.NoError(e.SetMetaConf(e.ctx, "metastore.expression.proxy", "org.apache.hadoop.hive.metastore.MsckPartitionExpressionProxy"))
}

func TestMsckDropsExactlyThePartitionsThatItSpells(t *testing.T) {
	each(t, func(e *env) {
		e.startRepair("1,a", "01,a", "2,x/y", "2,x%2Fy", "3,a")
		request := e.exprDrop("t", []byte("(n='01' AND s='a') OR (s='x%2Fy' AND n='2')"), []byte("n='3' AND s='a'"))
		e.Equal([]string{"01,a", "2,x/y", "3,a"}, e.partitionRows(partitionsOf(e.DropPartitionsReq(e.ctx, request))))
		e.Equal([]string{"n=1/s=a", "n=2/s=x%252Fy"}, e.partitionNames("t"))
	})
}

func TestMsckCannotDropByAnythingButWholeNames(t *testing.T) {
	each(t, func(e *env) {
		e.startRepair("1,a")
		for _, text := range []string{"", "n='1'", "n>='1' AND s='a'", "n='1/s=a'", "n='1' AND s='a' AND n='2'", "n="} {
			fails[*hms.MetaException](e, partitionErr(e.DropPartitionsReq(e.ctx, e.exprDrop("t", []byte(text)))), "cannot be decoded")
		}
		e.Equal([]string{"n=1/s=a"}, e.partitionNames("t"))
	})
}

func TestPartitionNamesAreOrderedByTypeBeforeTheLimit(t *testing.T) {
	each(t, func(e *env) {
		e.create(e.newTable("t", "s string", "n int"))
		e.addPartitionRows("t", "a,10", "a,2", "b,2", "b,"+nullPartition, "c,1")
		names := func(expr, order string, limit int16) string {
			request := e.exprRequest("t", []byte(expr))
			request.Order, request.MaxParts = &order, limit
			found, err := e.GetPartitionNamesReq(e.ctx, request)
			e.NoError(err)
			return strings.NewReplacer("s=", "", "/n=", "", nullPartition, "?").Replace(strings.Join(found, " "))
		}
		e.Equal("a10 a2 b2 b? c1", names("\xff", "", -1))
		e.Equal("c1 a2 b2 a10 b?", names("\xff", "1:+", -1))
		e.Equal("c1 b2 a2", names("\xff", "1,0:+-", 3))
		e.Equal("b2 a2 c1", names(string(sentByHive("WHERE n <= 2")), "1,0:--", -1))
	})
}

func TestAMalformedOrderIsRefused(t *testing.T) {
	each(t, func(e *env) {
		e.createPartitioned("t", "1,1")
		for _, order := range []string{"0", "0,1:+", "2:+", "-1:+", "a:+", "0:x", ":"} {
			request := e.exprRequest("t", []byte{0xff})
			request.Order = &order
			fails[*hms.MetaException](e, partitionErr(e.GetPartitionNamesReq(e.ctx, request)), "the order")
		}
	})
}

package rpc

import (
	"context"

	"metastore/internal/catalog"
	"metastore/thrift/hms"
)

func (h *Handler) CreateTable(ctx context.Context, table *hms.Table) error {
	return h.CreateTableWithEnvironmentContext(ctx, table, nil)
}

func (h *Handler) CreateTableWithEnvironmentContext(ctx context.Context, table *hms.Table, env *hms.EnvironmentContext) error {
	return h.core.CreateTable(ctx, table, catalog.CreateOptions{Counting: counting(env)})
}

func (h *Handler) CreateTableReq(ctx context.Context, req *hms.CreateTableRequest) error {
	if req == nil {
		return noRequest()
	}
	return h.core.CreateTable(ctx, req.Table, catalog.CreateOptions{
		Generation: catalog.Hive4, Counting: counting(req.EnvContext),
		Constraints: hms.SQLAllTableConstraints{
			PrimaryKeys: req.PrimaryKeys, ForeignKeys: req.ForeignKeys, UniqueConstraints: req.UniqueConstraints,
			NotNullConstraints: req.NotNullConstraints, DefaultConstraints: req.DefaultConstraints, CheckConstraints: req.CheckConstraints,
		},
	})
}

func (h *Handler) CreateTableWithConstraints(ctx context.Context, table *hms.Table, primary []*hms.SQLPrimaryKey, foreign []*hms.SQLForeignKey,
	unique []*hms.SQLUniqueConstraint, notNull []*hms.SQLNotNullConstraint, defaults []*hms.SQLDefaultConstraint, checks []*hms.SQLCheckConstraint,
) error {
	return h.core.CreateTable(ctx, table, catalog.CreateOptions{Constraints: hms.SQLAllTableConstraints{
		PrimaryKeys: primary, ForeignKeys: foreign, UniqueConstraints: unique,
		NotNullConstraints: notNull, DefaultConstraints: defaults, CheckConstraints: checks,
	}})
}

func (h *Handler) TranslateTableDryrun(ctx context.Context, req *hms.CreateTableRequest) (*hms.Table, error) {
	if req == nil {
		return nil, noRequest()
	}
	return h.core.PreviewTable(ctx, req.Table, catalog.Hive4)
}

func alterOptions(env *hms.EnvironmentContext) catalog.AlterOptions {
	options := catalog.AlterOptions{
		Counting: counting(env), Cascade: isTrue(env, "CASCADE"), AllowKeyChange: isTrue(env, "allow_partition_key_change"),
	}
	key, hasKey := property(env, "expected_parameter_key")
	if value, hasValue := property(env, "expected_parameter_value"); hasKey && hasValue {
		options.Expected = &catalog.Expectation{Key: key, Value: value}
	}
	return options
}

func (h *Handler) AlterTable(ctx context.Context, db, name string, table *hms.Table) error {
	return h.AlterTableWithEnvironmentContext(ctx, db, name, table, nil)
}

func (h *Handler) AlterTableWithCascade(ctx context.Context, db, name string, table *hms.Table, cascade bool) error {
	return h.core.AlterTable(ctx, tableName("", db, name), table, catalog.AlterOptions{Cascade: cascade})
}

func (h *Handler) AlterTableWithEnvironmentContext(ctx context.Context, db, name string, table *hms.Table, env *hms.EnvironmentContext) error {
	return h.core.AlterTable(ctx, tableName("", db, name), table, alterOptions(env))
}

func (h *Handler) AlterTableReq(ctx context.Context, req *hms.AlterTableRequest) (*hms.AlterTableResponse, error) {
	if req == nil {
		return nil, noRequest()
	}
	options := alterOptions(req.EnvironmentContext)
	options.Generation, options.Writes = catalog.Hive4, writesOf(req)
	if req.ExpectedParameterKey != nil && req.ExpectedParameterValue != nil {
		options.Expected = &catalog.Expectation{Key: *req.ExpectedParameterKey, Value: *req.ExpectedParameterValue}
	}
	return &hms.AlterTableResponse{}, h.core.AlterTable(ctx, tableName(req.GetCatName(), req.DbName, req.TableName), req.Table, options)
}

func (h *Handler) UpdateTableParams(ctx context.Context, requested []*hms.TableParamsUpdate) error {
	updates := make([]catalog.ParameterUpdate, len(requested))
	for i, req := range requested {
		updates[i] = catalog.ParameterUpdate{Table: tableName(req.GetCatName(), req.DbName, req.TableName), Parameters: req.Params}
		if req.ExpectedParamKey == nil {
			continue
		}
		if req.ExpectedParamValue == nil {
			return catalog.Refused.Errorf("the request has an expected key but no expected value")
		}
		updates[i].Expected = &catalog.Expectation{Key: *req.ExpectedParamKey, Value: *req.ExpectedParamValue}
	}
	return h.core.UpdateParameters(ctx, updates)
}

func (h *Handler) TruncateTable(ctx context.Context, db, name string, partitions []string) error {
	return h.core.Truncate(ctx, tableName("", db, name), catalog.TruncateOptions{Partitions: partitions})
}

func (h *Handler) TruncateTableReq(ctx context.Context, req *hms.TruncateTableRequest) (*hms.TruncateTableResponse, error) {
	if req == nil {
		return nil, noRequest()
	}
	options := catalog.TruncateOptions{Partitions: req.PartNames, KeepData: isTrue(req.EnvironmentContext, "truncateSkipDataDeletion"), Writes: writesOf(req)}
	return &hms.TruncateTableResponse{}, h.core.Truncate(ctx, tableName("", req.DbName, req.TableName), options)
}

func wantsPurge(env *hms.EnvironmentContext) bool { return isTrue(env, "ifPurge") }

// DropTable predates the environment context, so it cannot ask for a purge.
func (h *Handler) DropTable(ctx context.Context, db, name string, deleteData bool) error {
	return h.DropTableWithEnvironmentContext(ctx, db, name, deleteData, nil)
}

func (h *Handler) DropTableWithEnvironmentContext(ctx context.Context, db, name string, deleteData bool, env *hms.EnvironmentContext) error {
	return h.core.DropTable(ctx, tableName("", db, name), catalog.DropOptions{DeleteData: deleteData, Purge: wantsPurge(env)})
}

func (h *Handler) DropTableReq(ctx context.Context, req *hms.DropTableRequest) (*hms.AsyncOperationResp, error) {
	if req == nil {
		return nil, noRequest()
	}
	if req.GetCancel() {
		return nil, tooLateToCancel()
	}
	name := tableName(req.GetCatalogName(), req.DbName, req.TableName)
	return finished(req.GetID()), h.core.DropTable(ctx, name, catalog.DropOptions{DeleteData: req.GetDeleteData(), Purge: wantsPurge(req.EnvContext)})
}

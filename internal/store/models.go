package store

// The migrations define the schema and describe the columns. A test holds these models against it.

// model is a row that can be inserted in a batch.
type model interface {
	// size is roughly the bytes of the values that have no short limit.
	size() int
}

type stateRow struct {
	ID        int64 `gorm:"primaryKey;autoIncrement:false"`
	UUID      string
	LastID    int64
	LastEvent int64
	LastTxn   int64
}

type catalogRow struct {
	Name     string `gorm:"primaryKey"`
	Location string
	Body     []byte
}

type databaseRow struct {
	CatalogName string `gorm:"primaryKey"`
	Name        string `gorm:"primaryKey"`
	Owner       string
	Location    string
	CreateTime  int64
	Stamp       int64
	Body        []byte
}

type tableRow struct {
	ID           int64 `gorm:"primaryKey;autoIncrement:false"`
	CatalogName  string
	DatabaseName string
	Name         string
	Dropped      int64
	DropTime     *int64
	TableType    string
	Owner        string
	Location     string
	CreateTime   int64
	Stamp        int64
	ColumnNames  string
	HasIndex     bool
	Moves        int64
	Body         []byte
	MayDiscover  bool `gorm:"->"` // The database derives it.
}

type descriptorRow struct {
	ID       int64 `gorm:"primaryKey;autoIncrement:false"`
	TableID  int64
	Hash     []byte
	Base     string
	RefCount int64
	Body     []byte
}

type partitionRow struct {
	TableID      int64  `gorm:"primaryKey;autoIncrement:false"`
	Name         string `gorm:"primaryKey"`
	DescriptorID int64
	Subpath      *string
	Location     *string
	Owned        bool
	Key0         *[]byte
	Key1         *[]byte
	Key2         *[]byte
	CreateTime   int64
	Body         []byte
}

type statisticsRow struct {
	TableID       int64  `gorm:"primaryKey;autoIncrement:false"`
	PartitionName string `gorm:"primaryKey"`
	Engine        string `gorm:"primaryKey"`
	Body          []byte
}

type functionRow struct {
	CatalogName  string `gorm:"primaryKey"`
	DatabaseName string `gorm:"primaryKey"`
	Name         string `gorm:"primaryKey"`
	Body         []byte
}

type locationRow struct {
	TableID  int64  `gorm:"primaryKey;autoIncrement:false"`
	Kind     string `gorm:"primaryKey"`
	Item     string `gorm:"primaryKey"`
	Literal  bool   `gorm:"primaryKey"`
	DirStart []byte
	Dir      []byte
	Owned    bool
}

type eventRow struct {
	ID           int64 `gorm:"primaryKey;autoIncrement:false"`
	EventCount   int64
	EventTime    int64
	EventType    string
	CatalogName  string
	DatabaseName string
	Table        string `gorm:"column:table_name"`
	UserName     string
	TxnID        *int64
	Body         []byte
}

type roleRow struct {
	Name string `gorm:"primaryKey"`
	Body []byte
}

type membershipRow struct {
	PrincipalType int64  `gorm:"primaryKey;autoIncrement:false"`
	PrincipalName string `gorm:"primaryKey"`
	RoleName      string `gorm:"primaryKey"`
	Body          []byte
}

type grantRow struct {
	ID            int64 `gorm:"primaryKey;autoIncrement:false"`
	TableID       int64
	Item          string
	PrincipalType int64
	PrincipalName string
	Body          []byte
}

type constraintRow struct {
	ID       int64 `gorm:"primaryKey;autoIncrement:false"`
	TableID  int64
	ParentID int64
	Body     []byte
}

type indexRow struct {
	DataID  int64 `gorm:"primaryKey;autoIncrement:false"`
	TableID int64
	Body    []byte
}

func (stateRow) TableName() string      { return "ms_state" }
func (catalogRow) TableName() string    { return "ms_catalogs" }
func (databaseRow) TableName() string   { return "ms_databases" }
func (tableRow) TableName() string      { return "ms_tables" }
func (descriptorRow) TableName() string { return "ms_descriptors" }
func (partitionRow) TableName() string  { return "ms_partitions" }
func (statisticsRow) TableName() string { return "ms_statistics" }
func (functionRow) TableName() string   { return "ms_functions" }
func (locationRow) TableName() string   { return "ms_locations" }
func (eventRow) TableName() string      { return "ms_events" }
func (roleRow) TableName() string       { return "ms_roles" }
func (membershipRow) TableName() string { return "ms_memberships" }
func (grantRow) TableName() string      { return "ms_grants" }
func (constraintRow) TableName() string { return "ms_constraints" }
func (indexRow) TableName() string      { return "ms_indexes" }

func (r *descriptorRow) size() int { return len(r.Base) + len(r.Body) }
func (r *partitionRow) size() int  { return len(r.Name) + len(r.path()) + len(r.Body) }
func (r *statisticsRow) size() int { return len(r.PartitionName) + len(r.Body) }
func (r *locationRow) size() int   { return len(r.Item) + len(r.DirStart) + len(r.Dir) }
func (r *eventRow) size() int      { return len(r.UserName) + len(r.Body) }
func (r *grantRow) size() int      { return len(r.Item) + len(r.Body) }
func (r *constraintRow) size() int { return len(r.Body) }

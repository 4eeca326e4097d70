package pg

import (
	"cmp"
	"errors"
	"net"
	"net/url"
	"strconv"
	"strings"

	"github.com/jackc/pgx/v5"

	"github.com/tfsurgeon/tfsurgeon/internal/store/backend"
)

// Driver is the pg backend.
var Driver = backend.Driver{
	Type:    "pg",
	Schemes: []string{"pg", "postgres", "postgresql"},
	FromURL: fromURL,
	Open:    open,
	Listing: &backend.Listing{Depth: 1, Folder: storedInSchema},
	Secrets: []string{"conn_str", "password", "sslpassword"},
}

const (
	defaultSchema = "terraform_remote_state"
	defaultTable  = "states"
	// serverKey carries a URL's user, host and database from fromURL to open.
	serverKey = "(server)"
)

// table holds a row for each workspace.
type table struct {
	config                           *pgx.ConnConfig
	schema, name, index              string
	skipSchema, skipTable, skipIndex bool
	// namesSchema is false if schema is only the default.
	namesSchema bool
}

func fromURL(u *url.URL) (*backend.Settings, error) {
	s := backend.NewSettings(nil)
	if strings.Count(u.EscapedPath(), "/") > 1 {
		return nil, errors.New("its path must be only a database's name; give the rest as ?schema_name=NAME&workspace=NAME")
	}
	if u.User != nil || u.Host != "" || len(u.Path) > 1 {
		server := *u
		server.Scheme = "postgres"
		s.Set(serverKey, server.String())
	}
	return s, nil
}

func open(s *backend.Settings) (backend.Workspaces, error) {
	t := &table{
		schema:      cmp.Or(s.Text("schema_name", "PG_SCHEMA_NAME"), defaultSchema),
		name:        cmp.Or(tableSetting(s, "table_name", "PG_TABLE_NAME"), defaultTable),
		index:       cmp.Or(tableSetting(s, "index_name", "PG_INDEX_NAME"), "states_by_name"),
		namesSchema: s.Has("schema_name"),
		skipSchema:  s.Bool("skip_schema_creation", false, "PG_SKIP_SCHEMA_CREATION"),
		skipTable:   s.Bool("skip_table_creation", false, "PG_SKIP_TABLE_CREATION"),
		skipIndex:   s.Bool("skip_index_creation", false, "PG_SKIP_INDEX_CREATION"),
	}
	if strings.ContainsRune(t.schema+t.name+t.index, 0) {
		return nil, errors.New("schema_name, table_name and index_name cannot hold a NUL character")
	}
	if err := foldIntoConnStr(s); err != nil {
		return nil, err
	}
	var err error
	t.config, err = parseConnStr(s.Text("conn_str", "PG_CONN_STR"), s)
	if err != nil {
		return nil, err
	}
	return t, nil
}

// tableSetting reads a name that only OpenTofu lets the user choose.
func tableSetting(s *backend.Settings, key, variable string) string {
	if name := s.Text(key); name != "" {
		return name
	}
	return s.OpenTofuVariable(variable, key, "1.10.0")
}

func (t *table) Store(workspace string) (backend.Store, error) {
	return &store{t, workspace}, nil
}

// quoted is the table's name in SQL.
func (t *table) quoted() string { return pgx.Identifier{t.schema, t.name}.Sanitize() }

// location leaves out the user and TLS settings, which do not change what state is meant.
func (t *table) location(workspace string) string {
	// PostgreSQL's default database is named after the user.
	u := url.URL{Scheme: "pg", Path: "/" + cmp.Or(t.config.Database, t.config.User)}
	query := url.Values{}
	port := strconv.Itoa(int(t.config.Port))
	if strings.HasPrefix(t.config.Host, "/") {
		query.Set("host", t.config.Host)
		query.Set("port", port)
	} else {
		u.Host = net.JoinHostPort(strings.ToLower(t.config.Host), port)
	}
	if t.schema != defaultSchema {
		query.Set("schema_name", t.schema)
	}
	if t.name != defaultTable {
		query.Set("table_name", t.name)
	}
	if workspace != backend.DefaultWorkspace {
		query.Set("workspace", workspace)
	}
	u.RawQuery = query.Encode()
	return u.String()
}

package known

func postgresqlTypes() []Type {
	return []Type{
		{Names: of("postgresql_role", "postgresql_database", "postgresql_physical_replication_slot"), IDs: ids("{name}")},
		{
			Names: of("postgresql_schema"), IDs: ids("{database or postgres}.{name}"),
			Routes: []Route{{
				Parent: "postgresql_database", DataSource: "postgresql_schemas", Arguments: map[string]any{"database": "{parent.name}"},
				Items: "schemas", IDs: ids("{parent.name}.{item}"),
			}},
		},
		{Names: of("postgresql_extension", "postgresql_publication", "postgresql_subscription", "postgresql_replication_slot"), IDs: ids("{database or postgres}.{name}")},
		{Names: of("postgresql_function"), IDs: ids("{database or postgres}.{schema or public}.{name}({arg.#.type or })")},
		{Names: of("postgresql_user_mapping"), IDs: ids("{user_name}.{server_name}")},
		{
			Names:   of("postgresql_grant"),
			IDs:     ids("{role}_{database}_{schema}_{object_type}_{objects}", "{role}_{database}_{schema}_{object_type}", "{role}_{database}_{object_type}"),
			Covers:  []Route{everyOne("table"), everyOne("sequence")},
			Present: "privileges", Unread: "with_grant_option",
		},
		{
			Names:   of("postgresql_default_privileges"),
			IDs:     ids("{role}_{database}_{schema or noschema}_{owner}_{object_type}"),
			Present: "privileges", Unread: "with_grant_option",
		},
		{Names: of("postgresql_grant_role"), IDs: ids("{role}_{grant_role}_{with_admin_option or false}")},
	}
}

// everyOne names all the objects of a kind in a grant's schema.
func everyOne(kind string) Route {
	return Route{
		When:       Conditions{"object_type": "^" + kind + "$", "objects": `!"`},
		DataSource: "postgresql_" + kind + "s", Arguments: map[string]any{"database": "{database}", "schemas": []any{"{schema}"}},
		Items: kind + "s.#.object_name",
	}
}

func postgresqlRules() []Rule {
	return []Rule{{of("postgresql_schema"), MadeWithParent, Conditions{"name": `^public$`}}}
}

func postgresqlReferences() []Reference {
	all := of("postgresql_*")
	return []Reference{
		{From: all, Arguments: of("owner", "role", "roles", "grant_role", "user_name"), To: of("postgresql_role"), Attribute: "name"},
		{From: all, Arguments: of("database"), To: of("postgresql_database"), Attribute: "name"},
		{From: all, Arguments: of("schema"), To: of("postgresql_schema"), Attribute: "name", Within: of("database")},
	}
}

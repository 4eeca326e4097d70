package known

import "slices"

func vaultTypes() []Type {
	return slices.Concat(vaultEngines(), []Type{
		{Names: of("vault_mount"), IDs: ids("{path}"), Routes: []Route{vaultRead("sys/mounts", "", "{key}")}},
		{Names: of("vault_auth_backend"), IDs: ids("{path}", "{type}"), Routes: []Route{vaultRead("sys/auth", "", "{key}")}},
		{Names: of("vault_audit"), IDs: ids("{path}", "{type}")},
		{Names: of("vault_policy"), IDs: ids("{name}"), Routes: []Route{vaultRead("sys/policy", ".policies", "{item}")}},
		{Names: of("vault_password_policy"), IDs: ids("{name}"), Routes: vaultNames("sys/policies/password")},
		{Names: of("vault_quota_rate_limit"), IDs: ids("{name}"), Routes: vaultNames("sys/quotas/rate-limit")},

		{Names: of("vault_identity_entity"), Unique: of("name"), Routes: vaultNames("identity/entity/id")},
		{Names: of("vault_identity_group"), Unique: of("name"), Routes: vaultNames("identity/group/id")},
		{Names: of("vault_identity_entity_alias"), Unique: of("mount_accessor", "name"), Routes: vaultNames("identity/entity-alias/id")},
		{Names: of("vault_identity_group_alias"), Unique: of("mount_accessor", "name"), Routes: vaultNames("identity/group-alias/id")},
		{Names: of("vault_identity_oidc_key"), IDs: ids("{name}"), Routes: vaultNames("identity/oidc/key")},
		{Names: of("vault_identity_oidc_role"), IDs: ids("{name}"), Routes: vaultNames("identity/oidc/role")},

		{
			Names: of("vault_token_auth_backend_role"), IDs: ids("auth/token/roles/{role_name}"),
			Routes: []Route{vaultList("auth/token/roles", "auth/token/roles/{item}")},
		},
		inAuth("vault_approle_auth_backend_role", "approle", "role", "role_name"),
		inAuth("vault_kubernetes_auth_backend_role", "kubernetes", "role", "role_name"),
		inAuth("vault_jwt_auth_backend_role", "jwt", "role", "role_name"),
		inAuth("vault_aws_auth_backend_role", "aws", "role", "role"),
		inAuth("vault_azure_auth_backend_role", "azure", "role", "role"),
		inAuth("vault_gcp_auth_backend_role", "gcp", "role", "role"),
		inAuth("vault_cert_auth_backend_role", "cert", "certs", "name"),
		inAuth("vault_ldap_auth_backend_group", "ldap", "groups", "groupname"),
		inAuth("vault_ldap_auth_backend_user", "ldap", "users", "username"),
		inAuth("vault_github_team", "github", "map/teams", "team"),
		inAuth("vault_github_user", "github", "map/users", "user"),
		{
			Names: of("vault_kubernetes_auth_backend_config"), IDs: ids("auth/{backend or kubernetes}/config"),
			Routes: []Route{{Parent: "vault_auth_backend", When: Conditions{"type": "^kubernetes$"}, IDs: ids("auth/{parent.path}/config")}},
		},
		{Names: of("vault_aws_auth_backend_client"), IDs: ids("auth/{backend or aws}/config/client")},
		{Names: of("vault_azure_auth_backend_config"), IDs: ids("auth/{backend or azure}/config")},

		inMount("vault_pki_secret_backend_role", "pki", "roles"),
		inMount("vault_ssh_secret_backend_role", "ssh", "roles"),
		inMount("vault_aws_secret_backend_role", "aws", "roles"),
		inMount("vault_consul_secret_backend_role", "consul", "roles"),
		inMount("vault_rabbitmq_secret_backend_role", "rabbitmq", "roles"),
		inMount("vault_kubernetes_secret_backend_role", "kubernetes", "roles"),
		inMount("vault_database_secret_backend_role", "database", "roles"),
		inMount("vault_database_secret_backend_static_role", "database", "static-roles"),
		inMount("vault_database_secret_backend_connection", "database", "config"),
		inMount("vault_transit_secret_backend_key", "transit", "keys"),
		{
			Names: of("vault_pki_secret_backend_config_urls"), IDs: ids("{backend}/config/urls"),
			Routes: []Route{{Parent: "vault_mount", When: Conditions{"type": "^pki$"}, IDs: ids("{parent.path}/config/urls")}},
		},
		{Names: of("vault_pki_secret_backend_crl_config"), IDs: ids("{backend}/config/crl")},
		{Names: of("vault_pki_secret_backend_config_issuers"), IDs: ids("{backend}/config/issuers")},
		{Names: of("vault_ssh_secret_backend_ca"), IDs: ids("{backend or ssh}")},
		{Names: of("vault_kv_secret_backend_v2"), IDs: ids("{mount}/config")},

		{Names: of("vault_generic_secret", "vault_generic_endpoint"), IDs: ids("{path}")},
		{Names: of("vault_kv_secret"), IDs: ids("{path}"), Data: true, Routes: kvSecrets("!^2$", "", "")},
		{Names: of("vault_kv_secret_v2"), IDs: ids("{mount}/data/{name}"), Data: true, Routes: kvSecrets("^2$", "/metadata", "/data")},
	})
}

// vaultEngines are the types that stand for a mount or an auth method of one kind.
func vaultEngines() (all []Type) {
	add := func(name, listedAs, kinds string) {
		all = append(all, Type{Names: of(name), IDs: ids("{path}", "{backend}"), ListedAs: listedAs, Is: Conditions{"type": "^(" + kinds + ")$"}})
	}
	for _, method := range []string{"gcp", "github", "ldap", "oci", "okta", "saml"} {
		add("vault_"+method+"_auth_backend", "vault_auth_backend", method)
	}
	add("vault_jwt_auth_backend", "vault_auth_backend", "jwt|oidc")
	for _, engine := range []string{"ad", "alicloud", "aws", "azure", "consul", "gcp", "kmip", "kubernetes", "mongodbatlas", "nomad", "rabbitmq"} {
		add("vault_"+engine+"_secret_backend", "vault_mount", engine)
	}
	add("vault_ldap_secret_backend", "vault_mount", "ldap|openldap")
	add("vault_terraform_cloud_secret_backend", "vault_mount", "terraform")
	add("vault_database_secrets_mount", "vault_mount", "database")
	return all
}

// vaultRead goes through a data source that reads any path.
func vaultRead(path, items string, id Template) Route {
	return Route{DataSource: "vault_generic_secret", Arguments: map[string]any{"path": path}, Items: "data_json.@fromstr" + items, IDs: ids(id)}
}

// vaultList goes through a data source that lists any path.
func vaultList(path string, id Template) Route {
	return Route{DataSource: "vault_kv_secrets_list", Arguments: map[string]any{"path": path}, Items: "names", IDs: ids(id)}
}

func vaultNames(path string) []Route { return []Route{vaultList(path, "{item}")} }

// inAuth describes a type whose objects lie in a folder of an auth method.
func inAuth(name, method, folder, argument string) Type {
	route := vaultList("auth/{parent.path}/"+folder, Template("auth/{parent.path}/"+folder+"/{item}"))
	route.Parent = "vault_auth_backend"
	route.When = Conditions{"type": "^" + method + "$"}
	if method == "jwt" {
		route.When["type"] = "^(jwt|oidc)$"
	}
	return Type{Names: of(name), IDs: ids(Template("auth/{backend or " + method + "}/" + folder + "/{" + argument + "}")), Routes: []Route{route}}
}

// inMount describes a type whose objects lie in a folder of a secrets engine.
func inMount(name, engine, folder string) Type {
	route := vaultList("{parent.path}/"+folder, Template("{parent.path}/"+folder+"/{item}"))
	route.Parent = "vault_mount"
	route.When = Conditions{"type": "^" + engine + "$"}
	return Type{Names: of(name), IDs: ids(Template("{backend}/" + folder + "/{name}")), Routes: []Route{route}}
}

func kvSecrets(version, listed, read string) []Route {
	route := vaultList("{parent.path}"+listed+"{folder or }", Template("{parent.path}"+read+"{folder or }/{item}"))
	route.Parent = "vault_mount"
	route.When = Conditions{"type": "^(kv|generic)$", "options.version": version}
	route.Folders = true
	return []Route{route}
}

func vaultRules() []Rule {
	return []Rule{
		{of("vault_mount", "vault_auth_backend"), BuiltIn, Conditions{"type": `^(ns_)?(system|identity|cubbyhole|token|agent_registry)$`}},
		{of("vault_policy"), BuiltIn, Conditions{"name": `^(root|default|default-ceiling)$`}},
		{of("vault_identity_oidc_key"), BuiltIn, Conditions{"name": `^default$`}},
		{of("vault_identity_entity"), MadeByService, Conditions{"name": `^entity_[0-9a-f]{8}`}},
		{of("vault_pki_secret_backend_config_urls"), OnlyDefaults, Conditions{"[issuing_certificates,crl_distribution_points,ocsp_servers]": `!"`}},
	}
}

func vaultReferences() []Reference {
	all := of("vault_*")
	authMethods := of("vault_auth_backend", "vault_*_auth_backend")
	inAuthMethods := of("vault_*_auth_backend_*", "vault_github_*")
	return []Reference{
		{From: inAuthMethods, Arguments: of("backend"), To: authMethods, Attribute: "path", Within: of("namespace")},
		{From: all, Arguments: of("mount_accessor"), To: authMethods, Attribute: "accessor"},
		{
			From: of("vault_*_secret_*", "vault_kv_*"), Arguments: of("backend", "mount"),
			To: of("vault_mount", "vault_*_secret_backend"), Attribute: "path", Within: of("namespace"),
		},
		{From: all, Arguments: of("policies", "token_policies", "allowed_policies"), To: of("vault_policy"), Attribute: "name", Within: of("namespace")},
		{From: all, Arguments: of("db_name"), To: of("vault_database_secret_backend_connection"), Attribute: "name", Within: of("backend")},
		{From: all, Arguments: of("namespace"), To: of("vault_namespace"), Attribute: "path_fq"},
	}
}

func vaultServices() []Service {
	return []Service{
		{"auth", of("vault_auth_backend", "vault_*_auth_backend*", "vault_github_*")},
		{"identity", of("vault_identity_*")},
		{"policies", of("vault_policy", "vault_*_policy")},
		{"secrets-engines", of("vault_mount", "vault_*_secret*")},
	}
}

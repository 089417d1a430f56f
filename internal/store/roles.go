package store

import (
	"metastore/thrift/hms"
)

// Principal is a user, group or role. Names keep their letter case.
type Principal struct {
	Type hms.PrincipalType
	Name string
}

func (p Principal) condition() query {
	return sqlf("principal_type = ? AND principal_name = ?", int64(p.Type), p.Name)
}

// Roles returns those of the named roles that exist, ordered by name.
func (r *Reader) Roles(names ...string) ([]*hms.Role, error) {
	return objectsFor[hms.Role](r, sqlf("SELECT body FROM ms_roles WHERE"), "name", names)
}

// RoleNames returns all names in order.
func (r *Reader) RoleNames() ([]string, error) {
	return values[string](r, sqlf("SELECT name FROM ms_roles ORDER BY name"))
}

// AddRole adds a role.
func (tx *Tx) AddRole(role *hms.Role) error {
	body, err := encode(role)
	if err != nil {
		return err
	}
	return add(tx, nil, &roleRow{role.RoleName, body})
}

// DeleteRole removes a role, its members, its own memberships and its grants, also those on dropped tables.
func (tx *Tx) DeleteRole(name string) error {
	role := Principal{hms.PrincipalType_ROLE, name}.condition()
	return tx.execAll(
		sqlf("DELETE FROM ms_grants WHERE").join(role),
		sqlf("DELETE FROM ms_memberships WHERE").join(role),
		sqlf("DELETE FROM ms_memberships WHERE role_name = ?", name),
		sqlf("DELETE FROM ms_roles WHERE name = ?", name),
	)
}

// Memberships returns the roles that were granted to principals of one type, in no order.
func (r *Reader) Memberships(kind hms.PrincipalType, names ...string) ([]*hms.RolePrincipalGrant, error) {
	q := sqlf("SELECT body FROM ms_memberships WHERE principal_type = ? AND", int64(kind))
	return objectsFor[hms.RolePrincipalGrant](r, q, "principal_name", names)
}

// Members returns the principals that a role was granted to, in no order.
func (r *Reader) Members(role string) ([]*hms.RolePrincipalGrant, error) {
	return objectsFor[hms.RolePrincipalGrant](r, sqlf("SELECT body FROM ms_memberships WHERE"), "role_name", []string{role})
}

// PutMembership adds or replaces a membership.
func (tx *Tx) PutMembership(m *hms.RolePrincipalGrant) error {
	body, err := encode(m)
	if err != nil {
		return err
	}
	return tx.put(&membershipRow{int64(m.PrincipalType), m.PrincipalName, m.RoleName, body})
}

// DeleteMembership removes a membership.
func (tx *Tx) DeleteMembership(role string, member Principal) error {
	return tx.exec(sqlf("DELETE FROM ms_memberships WHERE role_name = ?", role).and(member.condition()))
}

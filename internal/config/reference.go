package config

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
)

// byTopic returns the settings as they were declared, with the common topics first and those of clients last.
func byTopic() (groups [][]*Setting) {
	topics := []topic{listening, database, files, behaviour}
	for _, s := range all {
		if t := topic(s.topic); t != clients && !slices.Contains(topics, t) {
			topics = append(topics, t)
		}
	}
	for _, t := range append(topics, clients) {
		groups = append(groups, slices.DeleteFunc(slices.Clone(all), func(s *Setting) bool { return s.topic != string(t) }))
	}
	return groups
}

// meaning returns Usage, and what the other fields add to it.
func (s *Setting) meaning() string {
	text := s.Usage
	if s.Unit != "" {
		text += "; a bare number is in " + s.Unit
	}
	if s.PerConnection {
		text += " (per connection)"
	}
	if s.PerBucket {
		text += " (per bucket)"
	}
	return text
}

// Help lists the settings for a terminal.
func Help() string {
	var text strings.Builder
	for _, group := range byTopic() {
		fmt.Fprintf(&text, "\n%s:\n", group[0].topic)
		for _, s := range group {
			fmt.Fprintf(&text, "  %s=%s\n      %s\n", s.Name, s.Default, s.meaning())
		}
	}
	return text.String()
}

const referenceIntroduction = "# Settings\n\n" +
	"<!-- Generated from internal/config by: go test ./internal/config -run Reference -update -->\n\n" +
	"[Configuration](configuration.md) says where settings come from. A name that starts with `metastore.` also works\n" +
	"with `hive.` in front. A client can change those marked *per connection* for itself, with `setMetaConf`.\n" +
	"For those marked *per bucket*, `fs.s3a.bucket.NAME.REST` takes the place of `fs.s3a.REST` in one bucket.\n"

// Reference returns the page docs/settings.md.
func Reference() string {
	var page strings.Builder
	row := func(cells ...string) {
		for _, cell := range cells {
			page.WriteString("| " + strings.ReplaceAll(cell, "|", `\|`) + " ")
		}
		page.WriteString("|\n")
	}
	table := func(heading, second, third string) {
		page.WriteString("\n## " + heading + "\n\n")
		row("Setting", second, third)
		row("---", "---", "---")
	}
	unbuiltTable := func(heading string, rows []unbuilt) {
		table(heading, "Unless empty or", "Because")
		for _, u := range rows {
			row(asCode(u.name, u.oldName), asCode(strings.Fields(u.harmless)...), u.lack)
		}
	}
	page.WriteString(referenceIntroduction)
	for _, group := range byTopic() {
		table(group[0].topic, "Default", "Meaning")
		for _, s := range group {
			row(asCode(s.Name, s.OldName), cmp.Or(asCode(s.Default), "none"), strings.ReplaceAll(s.meaning(), "<", `\<`))
		}
	}
	unbuiltTable("Settings that stop the start", refused)
	unbuiltTable("Settings that are ignored with a warning", warnedOf)
	return page.String()
}

func asCode(words ...string) string {
	var spans []string
	for _, word := range words {
		if word != "" {
			spans = append(spans, "`"+word+"`")
		}
	}
	return strings.Join(spans, ", ")
}

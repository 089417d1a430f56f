package config

import (
	"bytes"
	"cmp"
	"encoding/xml"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"net/url"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"golang.org/x/net/html/charset"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// These hold for all files together, with what they include and what their entities stand for.
const (
	maxFileBytes = 16 << 20
	maxFiles     = 1000
)

// siteReader reads files in the format of Hadoop's Configuration.
type siteReader struct {
	properties []property
	files      []string
	final      map[string]bool
	open       []string // the files that are in the middle of an include
	size       int
}

// siteFile is one of them while it is parsed.
type siteFile struct {
	*xml.Decoder
	path       string
	references int // at most, to entities
}

func (f siteFile) place() string {
	line, _ := f.InputPos()
	return fmt.Sprintf("%s:%d", f.path, line)
}

func (r *siteReader) read(path string) error {
	if slices.Contains(r.open, path) {
		return fmt.Errorf("%s includes itself", path)
	}
	data, err := r.contents(path)
	if err != nil {
		return err
	}
	r.open = append(r.open, path)
	defer func() { r.open = r.open[:len(r.open)-1] }()

	text, _, err := transform.Bytes(unicode.BOMOverride(transform.Nop), data)
	if err != nil {
		return fmt.Errorf("%s: %w", path, err)
	}
	file := siteFile{xml.NewDecoder(bytes.NewReader(text)), path, bytes.Count(text, []byte("&"))}
	file.CharsetReader = func(label string, input io.Reader) (io.Reader, error) {
		if !bytes.Equal(text, data) { // The byte-order mark has settled it.
			return input, nil
		}
		return charset.NewReaderLabel(label, input)
	}
	file.Entity = map[string]string{}
	if err := r.parse(file); err != nil {
		return fmt.Errorf("%s: %w", file.place(), withoutQuotes(err))
	}
	return nil
}

func (r *siteReader) contents(path string) ([]byte, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	data, err := io.ReadAll(io.LimitReader(file, maxFileBytes+1))
	r.files = append(r.files, path)
	return data, errors.Join(err, file.Close(), r.count(len(data)))
}

func (r *siteReader) count(size int) error {
	if r.size += size; r.size > maxFileBytes || len(r.files) > maxFiles {
		return fmt.Errorf("the settings pass the limit of %d MiB in %d files at %s", maxFileBytes>>20, maxFiles, r.files[len(r.files)-1])
	}
	return nil
}

// parse takes properties at any depth and in any namespace, as Hadoop does.
func (r *siteReader) parse(file siteFile) error {
	for empty := true; ; {
		token, err := file.Token()
		switch token := token.(type) {
		case xml.Directive:
			err = r.defineEntities(file, token)
		case xml.StartElement:
			empty = false
			switch token.Name.Local {
			case "property":
				err = r.property(file, token)
			case "include":
				err = r.include(file, token)
			}
		}
		switch {
		case errors.Is(err, io.EOF) && empty:
			return errors.New("expected a <configuration> element")
		case errors.Is(err, io.EOF):
			return nil
		case err != nil:
			return err
		}
	}
}

func (r *siteReader) property(file siteFile, start xml.StartElement) error {
	var element struct {
		Name           string  `xml:"name"`
		Value          string  `xml:"value"`
		Final          string  `xml:"final"`
		NameAttribute  string  `xml:"name,attr"`
		ValueAttribute *string `xml:"value,attr"`
		FinalAttribute string  `xml:"final,attr"`
	}
	source := file.place()
	if err := file.DecodeElement(&element, &start); err != nil {
		return err
	}
	name := strings.TrimSpace(cmp.Or(element.Name, element.NameAttribute))
	if r.final[name] {
		return nil
	}
	r.final[name] = strings.TrimSpace(cmp.Or(element.Final, element.FinalAttribute)) == "true"
	if element.Value == "" && element.ValueAttribute != nil {
		element.Value = *element.ValueAttribute
	}
	r.properties = append(r.properties, property{
		name: name, value: element.Value, source: source, rank: fromFile,
		valueless: element.Value == "" && element.ValueAttribute == nil,
	})
	return nil
}

func (r *siteReader) include(file siteFile, start xml.StartElement) error {
	path, err := includedPath(file.path, start)
	if err != nil {
		return err
	}
	if _, err := os.Stat(path); errors.Is(err, fs.ErrNotExist) {
		return enterFallback(file, err)
	}
	if err := r.read(path); err != nil {
		return err
	}
	return file.Skip()
}

func includedPath(from string, include xml.StartElement) (string, error) {
	i := slices.IndexFunc(include.Attr, func(a xml.Attr) bool { return a.Name.Local == "href" })
	if i < 0 {
		return "", errors.New("the include has no href")
	}
	path := include.Attr[i].Value
	if address, err := url.Parse(path); err == nil && address.Scheme != "" {
		if address.Scheme != "file" || address.Host != "" && address.Host != "localhost" {
			return "", errors.New("only local files can be included")
		}
		path = cmp.Or(address.Path, address.Opaque)
	}
	if filepath.IsAbs(path) {
		return filepath.Clean(path), nil
	}
	return filepath.Join(filepath.Dir(from), path), nil
}

// enterFallback reads on into the fallback of an include, or returns missing if it has none.
func enterFallback(file siteFile, missing error) error {
	for {
		token, err := file.Token()
		switch token := token.(type) {
		case xml.EndElement:
			return fmt.Errorf("the include has no fallback: %w", missing)
		case xml.StartElement:
			if token.Name.Local == "fallback" {
				return nil
			}
			err = file.Skip()
		}
		if err != nil {
			return err
		}
	}
}

var entityDeclaration = regexp.MustCompile(`<!ENTITY\s+([^\s%]+)\s+("[^"<]*"|'[^'<]*')\s*>`)

// defineEntities takes those that stand for plain text. Using any other is an error.
func (r *siteReader) defineEntities(file siteFile, doctype xml.Directive) error {
	longest := 0
	for _, match := range entityDeclaration.FindAllStringSubmatch(string(doctype), -1) {
		var text string
		if quoted := match[2]; xml.Unmarshal([]byte("<text>"+quoted[1:len(quoted)-1]+"</text>"), &text) == nil {
			file.Entity[match[1]] = text
			longest = max(longest, len(text))
		}
	}
	return r.count(longest * file.references)
}

// withoutQuotes replaces the decoder's messages, which quote the text: that may be part of a password.
func withoutQuotes(err error) error {
	var syntax *xml.SyntaxError
	switch {
	case !errors.As(err, &syntax):
		return err
	case strings.Contains(syntax.Msg, "entity"):
		return errors.New("malformed XML: write & as &amp; (other entities must be declared in the file, as plain text)")
	case strings.Contains(syntax.Msg, "UTF-8"):
		return errors.New("malformed XML: the text is not UTF-8, and declares no other encoding")
	case strings.Contains(syntax.Msg, "illegal character"):
		return errors.New("malformed XML: it has a control character")
	case strings.Contains(syntax.Msg, "comments"):
		return errors.New("malformed XML: a comment cannot hold two hyphens in a row")
	case strings.Contains(syntax.Msg, "EOF"):
		return errors.New("malformed XML: the file ends inside an element or comment")
	default:
		return errors.New("malformed XML: a tag is broken or does not match; in a value, write < as &lt;")
	}
}

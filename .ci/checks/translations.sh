# gettext's own tools take the PO files that `translate` writes, and it takes what they write.
source "$(dirname "$0")/../common.sh"
need msgfmt gettext
root=$PWD
cd "$SCRATCH"
cp "$root"/tests/formats/2/language/{mill.plot,pl.po} "$root"/plots/{saltby.plot,pub.pl.po} .

"$PETRIPLOT" translate saltby.plot saltby.de.po --write-ids
for po in pl.po pub.pl.po saltby.de.po; do
    msgfmt --check --output-file=/dev/null "$po"
done

# Every text in English, wrapped and with its comments laid out as gettext does.
msgen --width=40 saltby.de.po >filled.po
"$PETRIPLOT" translate saltby.plot filled.po --check

# After an edit, msgmerge and `translate` make the same of a translation.
sed -i 's/the \*lot\*/the *whole lot*/; /Old Tam/d' mill.plot
"$PETRIPLOT" translate mill.plot mill.pot
msgmerge --quiet --previous pl.po mill.pot >merged.po
"$PETRIPLOT" translate mill.plot pl.po merged.po
grep -qxF '#| msgid "I'\''ll take the *lot*."' pl.po
diff -u <(msgcat --sort-output --no-wrap pl.po) <(msgcat --sort-output --no-wrap merged.po)

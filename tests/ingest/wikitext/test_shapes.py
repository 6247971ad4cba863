"""Templates that have neither a page nor a rule. `{{x` stands for a name in any language."""

import pytest

from polydrift.ingest.wikitext import Cleaner
from polydrift.text.values import DATE, agree, values

KEPT = [
    ("uk", "Народилася {{x|1931|7|9}} у Луцьку.", "Народилася 9 липня 1931 у Луцьку."),
    ("pl", "Ewa (ur. {{x|9|7|1931}} w Łodzi)", "Ewa (ur. 9 lipca 1931 w Łodzi)"),
    (
        "sk",
        "Eva (* {{x|1931|7}} – † {{x|1990|2|3|1931|7|9}})",
        "Eva (* júl 1931 – † 3. februára 1990)",
    ),
    ("pt", "Morreu em {{x|9|7|1931|3|2|1990|df=y}}.", "Morreu em 3 de fevereiro de 1990."),
    ("id", "Lahir {{x|7|19|1931}} di Medan.", "Lahir 19 Juli 1931 di Medan."),
    ("ca", "Nasqué el {{x|dia=9|mes=7|any=1931}}.", "Nasqué el 9 de juliol del 1931."),
    ("ro", "Din {{x|9|iulie|1931}} până în {{x|mai 2012}}.", "Din 9 iulie 1931 până în mai 2012."),
    ("zh", "她生于{{x|1931|7|9}}。", "她生于1931年7月9日。"),
    ("th", "เกิดเมื่อ{{x|1931|7|9}}ที่นี่", "เกิดเมื่อ9 กรกฎาคม ค.ศ. 1931ที่นี่"),
    ("fa", "در {{x|۱۳۱۰|۴|۱۸}} زاده شد.", "در ۱۳۱۰-۰۴-۱۸ زاده شد."),
    ("xx", "Born on {{x|9|7|1931}}, or {{x|1931|2|30}}.", "Born on 1931-07-09, or 1931-02-30."),
    ("he", "נולדה ב{{x|1931|7|9}} בחיפה.", "נולדה ב9 ביולי 1931 בחיפה."),
    ("sv", "Sjön är {{x|4|-|6|km2|sqmi|0}} stor.", "Sjön är 4–6 km² stor."),
    ("de", "Er ist {{x|wert=41|einheit=m}} hoch.", "Er ist 41 m hoch."),
    ("hi", "जनसंख्या {{x|१२,५००}} है।", "जनसंख्या १२,५०० है।"),
    (
        "fi",
        "Hinta on {{x|EUR|1900}}, vuosina {{x|1931|1990}}.",
        "Hinta on EUR 1900, vuosina 1931–1990.",
    ),
    ("da", "Den ligger ved {{x|55|40|N|12|34|E|type:city}}.", "Den ligger ved 55°40′N 12°34′E."),
    ("bg", "Мост ({{x|de|Brücke}}) и {{x|кула|en|Tower}} има.", "Мост (Brücke) и кула има."),
    ("cs", "{{x|Modrá hora|青山}} je vrch.", "Modrá hora (青山) je vrch."),
    ("fr", 'Vue de l\'{{x|Île (Ys)|île}} et "{{x|Ys}}".', 'Vue de l\'île et "Ys".'),
    ("ja", "首都は{{x|青山市}}である。", "首都は青山市である。"),
    ("fi", "Hän syntyi\n{{x|9|7|1931}}\nja kuoli.", "Hän syntyi\n9. heinäkuuta 1931\nja kuoli."),
    ("en", "* {{x|1931|7|9}}: opened", "9 July 1931: opened"),
]
DROPPED = [
    ("ru", "Мост стар{{x|9|7|2021}}, но цел.{{x|9|7|2021}} Да.", "Мост стар, но цел. Да."),
    ("ru", "Мост старый. {{x|9|7|2021}}\nДа.", "Мост старый.\nДа."),
    ("tr", "Köprü eski {{x|tarih=Mayıs 2021}} ve dar {{x}}.", "Köprü eski ve dar."),
    ("nl", "De brug<ref/>{{x|12}} is oud {{x|Smit|1990|p=4}}.", "De brug is oud."),
    ("ja", "橋は古い{{x|要確認}}。{{x|橋の歴史}}次に", "橋は古い。次に"),
    ("it", "{{x|Ponte (film)}}'''Ponte''' è un paese.", "Ponte è un paese."),
    ("es", "Uno.\n{{x|Historia}}\n{{x|1931|7|9}}\nDos.", "Uno.\n\nDos."),
    ("de", "* {{x|0123|Titel}}\n* [//a.org Seite] {{x|Mai 2021}}", "Seite"),
    ("de", "Laut ({{x|Laut.ogg|hören}}) [{{x|123}} Seite]", "Laut Seite"),
    ("en", "It has {{x|9000|45|km2}} people and {{x/data|Ys}} more.", "It has people and more."),
]


@pytest.mark.parametrize(("lang", "wikitext", "prose"), KEPT + DROPPED)
def test_shape_and_place_decide(lang, wikitext, prose):
    assert Cleaner(lang, {}).prose(wikitext) == prose


@pytest.mark.parametrize("lang", ["en", "bg", "hu", "ko", "ar", "lt", "ltg", "xx"])
def test_a_date_is_read_back_with_its_day_and_month(lang):
    [shown] = values(Cleaner(lang, {}).prose("a {{x|1931|7|9}} b"), lang)
    [same], [swapped] = values("9 July 1931", "en"), values("7 September 1931", "en")
    assert shown.kind == DATE
    assert agree(shown, same)
    assert not agree(shown, swapped)


def test_what_shows_nothing_is_counted():
    cleaner = Cleaner("de", {})
    cleaner.prose("A{{Beleg}} {{vorlage:beleg|x=1}} {{y|12}} b {{#invoke:c}}{{SORTIERUNG:d}}")
    assert cleaner.dropped == {"beleg": 2, "#invoke": 1}

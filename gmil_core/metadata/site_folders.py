"""Which folders are sites. Those named for days, for storage or for the labels are not."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Collection, Sequence
from datetime import timedelta
from itertools import takewhile

from gmil_core.formats.dates import read_moment
from gmil_core.media.sources.file_names import REVIEWED_CLIP
from gmil_core.media.sources.source import split_season
from gmil_core.metadata.recorder_names import DAY, stamp_in_name

MONTH = "jan(uary)?|feb(ruary)?|mar(ch)?|apr(il)?|may|june?|july?|aug(ust)?|sep(t|tember)?|oct(ober)?|(nov|dec)(ember)?"
YEAR = r"(199\d|20[0-4]\d)"
PERIOD = re.compile(
    rf"(day|night|week|visit|round|session) ?\d+|{YEAR} [01]?\d|[01]?\d {YEAR}"
    rf"|({YEAR} ?|\d\d? ?)?({MONTH})( ?\d\d?)?( ?{YEAR})?"
)
STORAGE = re.compile(
    r"(https?|ftp|s3|gs):?|www .*|\S+( \S+)* (com|org|net|edu|gov)"
    r"|data ?\d?|audio|wavs?|flac|mp3|recordings?|sounds?|photos?|images?|files|raw|dcim"
    r"|\d{3}(media|canon|nikon|gopro|apple|olymp|recnx|ek113|msdcf| btcf| pana| fuji)"
)
LABEL = re.compile(r"(positive|negative|presence|absence)s?|present|absent|yes|noise|background|unlabell?ed")
# Any one of these could be a site's name.
LABEL_PAIRS = ({"0", "1"}, {"y", "n"}, {"pos", "neg"}, {"true", "false"}, {"with", "without"})
DATE_AND_TIME = re.compile(rf"{DAY}(?:[-_ T]?\d{{6}})?(?!\d)")
REPEATED = re.compile(r" \(\d+\)/")  # as a second folder of one name is numbered
SHORT_DAYS = ("%y%m%d", "%m%d", "%d%m", "%d%m%y", "%m%d%y", "%d%m%Y", "%m%d%Y", "%Y%m")


def _words(text: str) -> str:
    return " ".join(re.split(r"[-_.\s]+", text.casefold())).strip()


def _without_days(name: str) -> list[str]:
    """The file's folders, less the dates in their names."""
    folders = name.split("/")[: -3 if REVIEWED_CLIP.search(name) else -1]  # a reviewed clip's are its label
    own_days = set()
    if any(folder[:1].isdecimal() for folder in folders) and (moment := stamp_in_name(name).moment):
        nights = (moment.time, moment.time - timedelta(days=1))
        own_days = {day.strftime(layout) for day in nights for layout in SHORT_DAYS}
    kept = []
    for folder in folders:
        words = _words(folder)
        whole_date = (moment := read_moment(folder.replace("_", "-"), day_first=True)) and not moment.unread
        if not (whole_date or words.replace(" ", "") in own_days or PERIOD.fullmatch(words)):
            kept.append(DATE_AND_TIME.sub("", folder).strip("-_ ") if DATE_AND_TIME.search(folder) else folder)
    return [folder for folder in kept if folder and not STORAGE.fullmatch(_words(folder))]


def _not_sites(siblings: set[str], targets: Collection[str], above: str) -> set[str]:
    """Those of the ``siblings``, which lie in the folder ``above``, that are named for labels or for dates."""
    named = {f"{start}{target}" for target in targets for start in ("", "no ", "not ", "non ", "with ", "without ")}
    labels = {words for words in siblings if LABEL.fullmatch(words)}
    years = all(re.fullmatch(YEAR, words) for words in siblings)
    within_a_year = re.search(rf"(^|/){YEAR}(/\d\d)?$", above) and all(re.fullmatch(r"\d\d", each) for each in siblings)
    opposed = any(f"{start} {words}" in siblings for words in siblings for start in ("no", "not", "non"))
    if siblings & named or siblings in LABEL_PAIRS or opposed or years or within_a_year:
        return siblings
    return labels | ({"no", "other", "unknown"} if labels or len(siblings) == 1 else set())


def sites_from_folders(names: Sequence[str], targets: Collection[str] = ()) -> dict[str, str]:
    """The first level of folders at which the files differ. ``targets`` are the names of what is looked for."""
    first_in = {name.rpartition("/")[0]: name for name in reversed(names)}
    paths = {parent: _without_days(name) for parent, name in first_in.items()}
    siblings = defaultdict[str, set[str]](set)
    for parts in paths.values():
        for depth, part in enumerate(parts):
            siblings["/".join(parts[:depth])].add(_words(part))
    spelled = [_words(target) for target in targets]
    dropped = {above: _not_sites(words, spelled, above) for above, words in siblings.items()}
    paths = {
        parent: [part for depth, part in enumerate(parts) if _words(part) not in dropped["/".join(parts[:depth])]]
        for parent, parts in paths.items()
    }
    levels = zip(*paths.values(), strict=False)
    shared = len(list(takewhile(lambda level: len(set(level)) == 1, levels)))
    return {name: parts[shared] for name in names if len(parts := paths[name.rpartition("/")[0]]) > shared}


def sites_by_season(names: Sequence[str], seasons: Collection[str], targets: Collection[str] = ()) -> dict[str, str]:
    """Each season has its own layout. One without folders for sites is a site itself, if the others have them."""
    members = defaultdict[str, dict[str, str]](dict)
    for name in names:
        season, own_name = split_season(name, seasons)
        members[season][own_name] = name
    found = {season: sites_from_folders(list(own), targets) for season, own in members.items()}
    sites = {members[season][name]: site for season, own in found.items() for name, site in own.items()}
    known = {site.casefold(): site for site in sites.values()}
    for season, own in members.items():
        if known and not found[season]:
            several_recorders = len({stamp_in_name(name).site for name in own}) > 1
            for name in own.values():
                folders = _without_days(REPEATED.sub("/", name, count=1))
                if familiar := [known[folder.casefold()] for folder in folders if folder.casefold() in known]:
                    sites[name] = familiar[0]
                elif not several_recorders and (new := [each for each in folders if not re.search(YEAR, each)]):
                    sites[name] = new[-1]
    return sites

"""How each medium is shown."""

from __future__ import annotations

from gmil_core.media.audio.medium import AUDIO
from gmil_core.media.medium import Medium
from gmil_core.media.photo.medium import PHOTO
from gmil_core.media.table.medium import TABLE
from gmil_core.ui.media_views.photo import PhotoView
from gmil_core.ui.media_views.sound import SoundView
from gmil_core.ui.media_views.view import MediaView

VIEWS: dict[Medium, MediaView] = {AUDIO: SoundView(), PHOTO: PhotoView(), TABLE: MediaView()}

"""What a folder is for, judged by its name in the languages that mail programs commonly use."""

import re
import unicodedata

from engine.sources.source import Folder, Role

QUARANTINE_FOLDER = "SpamLens Quarantine"

_NAMES = {
    Role.INBOX: "inbox|posteingang|boîte de réception|courrier entrant|bandeja de entrada|recibidos|posta in arrivo"
    "|caixa de entrada|postvak in|inkorg|inkorgen|indbakke|innboks|saapuneet|odebrane|skrzynka odbiorcza|doručené"
    "|doručená pošta|safata d'entrada|beérkezett üzenetek|gelen kutusu|входящие|вхідні|受信トレイ|受信箱"
    "|收件箱|收件匣|받은편지함|받은 편지함",
    Role.JUNK: "junk|spam|junk mail|junk email|junk e-mail|junk-e-mail|bulk|bulk mail|spamverdacht|unerwünscht"
    "|indésirables|courrier indésirable|pourriel|pourriels|correo no deseado|no deseado|correo basura"
    "|posta indesiderata|indesiderata|lixo eletrônico|lixo eletrónico|ongewenste e-mail|ongewenst|skräppost"
    "|uønsket mail|uønsket post|søppelpost|roskaposti|wiadomości-śmieci|niechciane|nevyžádaná pošta|nevyžádaná"
    "|correu brossa|levélszemét|gereksiz e-posta|спам|нежелательная почта|迷惑メール|垃圾邮件|垃圾郵件"
    "|스팸함|스팸편지함|정크 메일",
    Role.SENT: "sent|sent mail|sent items|sent messages|gesendet|gesendete elemente|gesendete objekte|envoyés"
    "|messages envoyés|éléments envoyés|enviados|elementos enviados|itens enviados|posta inviata|inviati|verzonden"
    "|verzonden items|skickat|sendt|sendt post|lähetetyt|wysłane|elementy wysłane|odesláno|odeslaná pošta|enviats"
    "|elküldött elemek|gönderilmiş öğeler|отправленные|надіслані|送信済み|送信済みメール|送信済みアイテム|已发送"
    "|已发送邮件|寄件備份|보낸편지함|보낸 편지함",
    Role.DRAFTS: "drafts|draft|templates|outbox|unsent messages|entwürfe|entwurf|postausgang|brouillons|brouillon"
    "|boîte d'envoi|borradores|bandeja de salida|bozze|rascunhos|concepten|utkast|kladder|luonnokset|wersje robocze"
    "|kopie robocze|koncepty|esborranys|piszkozatok|taslaklar|черновики|чернетки|下書き|草稿|草稿箱|임시보관함",
    Role.TRASH: "trash|bin|deleted|deleted items|deleted messages|papierkorb|gelöschte elemente|gelöschte objekte"
    "|gelöscht|corbeille|éléments supprimés|papelera|elementos eliminados|cestino|posta eliminata|lixeira"
    "|itens excluídos|prullenbak|verwijderde items|papperskorg|papperskorgen|papirkurv|slettet post|roskakori|kosz"
    "|elementy usunięte|koš|odstraněná pošta|paperera|kuka|çöp kutusu|корзина|удаленные|кошик|ゴミ箱|削除済みアイテム"
    "|已删除|已删除邮件|垃圾桶|휴지통",
    Role.QUARANTINE: QUARANTINE_FOLDER.casefold(),
}
_ROLES = {name: role for role, names in _NAMES.items() for name in names.split("|")}


def role_of(name: str) -> Role:
    """The role of a folder, given its name or its path with `/` between levels."""
    levels = unicodedata.normalize("NFC", name).lower().replace("’", "'").split("/")
    roles = [_ROLES.get(re.sub(r"^inbox\.", "", level.strip()), Role.OTHER) for level in levels]
    # A deleted folder keeps its name inside the trash.
    return next((role for role in roles if role in (Role.TRASH, Role.QUARANTINE)), roles[-1])


def folder_named(name: str) -> Folder:
    return Folder(name, role_of(name))


def own_folders(name: str) -> tuple[Folder, ...]:
    """The folders of a mailbox that is opened alone: itself, if its name says what it is for."""
    folder = folder_named(name)
    return () if folder.role is Role.OTHER else (folder,)

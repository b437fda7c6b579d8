"""Words that mark a kind of clutter or content, in text of many languages and in class names.

The lists only say which words mean the same. What a kind is worth is learned, so what the English pages
teach about "related articles" carries over to a language that the model has never seen.
Only a word's first seven letters count. A phrase has at most two words, or two ideographs.
"""

import numpy as np

from forage.extraction.html.selection.arrays import Floats
from forage.extraction.html.selection.words import Words, cut

_IN_TEXT = {
    "related": """related, read more, read our, more :,
        read :, watch :, read also, also read, read next, see also, also like, might also,
        may also, more from, more on, more stories, recommended, popular, trending, latest, recent, similar,
        up next, t miss, must read, most read, further reading, continue reading, previous, next post,
        next article, also viewed, also bought, lesen sie, lies auch, auch lesen, weiterlesen, mehr zum,
        mehr zu, mehr dazu, mehr aus, mehr lesen, zum thema, auch interessant, auch gefallen, ähnliche,
        verwandte, weitere artikel, weitere beiträge, weitere informationen, weitere themen, weiterführende,
        passend dazu, neueste, meistgelesen, vorheriger, nächster, siehe auch, beiträge, lire aussi, à lire,
        lire également, lire la, voir aussi, même sujet, le sujet, même thème, aimerez, savoir plus,
        précédent, suivant, lea también, lee también, leer más, lea más, lee más, leé también, lea además,
        vea también, ver también, ver más, mira también, puede interesar, podría interesar, relacionados,
        más noticias, sigue leyendo, seguir leyendo, más leído, siguiente, leia também, leia mais,
        veja também, veja mais, saiba mais, leggi anche, leggi tutto, correlati, potrebbe interessarti,
        lees ook, lees meer, lees verder, gerelateerd, czytaj, przeczytaj, zobacz, polecamy, dowiedz się,
        powiązane, podobne, najnowsze, čtěte, přečtěte, související, läs också, läs mer, les også, læs også,
        lue myös, lue lisää, kapcsolódó, citește și, ilgili haberler, baca juga, terkait, xem thêm,
        читайте, читать далее, по теме, похожие, смотрите также, διαβάστε, اقرأ أيضا, 相关, 相關, 推荐,
        热门, 一篇, 関連, 人気, 관련, 추천""",
    "share": """share, shares, sharing, tweet, facebook, twitter, whatsapp, linkedin, pinterest, instagram,
        telegram, youtube, tiktok, reddit, follow us, like this, print, permalink, teilen, folgen sie,
        folge uns, drucken, gefällt mir, partager, suivez, imprimer, compartir, comparte, síguenos, síganos,
        únete, imprimir, condividi, seguici, delen, deel dit, volg ons, udostępnij, podziel się, obserwuj,
        sdílet, dela, paylaş, bagikan, поделиться, 分享, 关注, シェ, 공유""",
    "comments": """comment, a reply, replies, reply, leave a, your email, required fields, moderation,
        kommentar, antworten, eine antwort, hinterlasse, erforderliche felder, netiquette, répondre,
        laisser un, comentario, responder, deja un, rispondi, reacties, reageer, komentarze, skomentuj,
        odpowiedz, hozzászólás, yorum, yorumlar, комментарии, ответить, σχόλια,
        评论, 留言, 回复, コメ, 댓글""",
    "offer": """newsletter, subscribe, sign up, signup, inbox, join our, for free, free consultation,
        schedule a, book a, ready to, get our, want more, let us, paid subscriber,
        donate, donation, support us, support our,
        supporting our, patreon, a member, membership, journalism, unlimited access, free trial, our app,
        abonnieren, abo, abos, spende, spenden, unterstütze, postfach, kostenlos, abonnez, abonnés, abonné,
        inscrivez, soutenez, suscríbete, suscripción, suscriptor, boletín, periodismo, assine, assinante,
        iscriviti, abbonati, nieuwsbrief, abonneer, zapisz się, subskrybuj, prenumerata, wesprzyj,
        nyhetsbrev, uutiskirje, hírlevél, abone, подпишитесь, подписывайтесь, рассылка,
        订阅, 訂閱, 購読, 구독""",
    "account": """log in, login, logged in, sign in, register, password, an account, anmelden, angemeldet,
        einloggen, registrieren, passwort, connectez, se connecter, iniciar sesión, inicia sesión,
        regístrate, contraseña, accedi, inloggen, zaloguj, zarejestruj, войти, регистрация, 登录, 注册""",
    "credit": """©, photo, photos, photograph, image :, images, credit, credits, courtesy, getty, reuters,
        afp, dpa, ap photo, epa, efe, pap, shutterstock, unsplash, pixabay, pixelio, istock, flickr, imago,
        alamy, adobe stock, fotolia, wikimedia, picture alliance, pictured, illustration, screenshot, cc by,
        foto, fotos, fot, fotografía, bild :, bilder :, bildquelle, titelbild, symbolbild, archivbild,
        abbildung, grafik, crédit, crédits, crédito, imagen, cortesía, archivo, imagem, divulgação, beeld,
        zdjęcie, фото, 图片, 摄影, 写真, 사진""",
    "legal": """copyright, rights reserved, cookie, cookies, privacy, terms of, consent, disclaimer,
        disclosure, affiliate, commission, republished, redistributed, trademarks, javascript, browser,
        datenschutz, impressum, rechte vorbehalten, urheberrecht, einwilligung, agb, droits réservés,
        mentions légales, confidentialité, derechos reservados, privacidad, prohibida, direitos reservados,
        riproduzione riservata, rechten voorbehouden, prawa zastrzeżone, prawem autorskim, regulamin,
        prywatności, права защищены, 版权, 声明, 转载, 転載, 무단""",
    "advert": """advertisement, sponsored, ad, ads, promoted, continues below, anzeige, werbung, publicité,
        publicidad, patrocinado, pubblicità, reklama, annons, mainos, hirdetés, реклама, 广告, 広告, 광고""",
    "filed": """posted, published, updated, filed under, tagged, tags, tag :, category, topics, min read,
        minute read, written by, author, reporting by, editing by, contributed to, reporter, editor, writer,
        correspondent, views, source :, veröffentlicht, aktualisiert, verschlagwortet, schlagwörter,
        kategorie, themen :, autor, autorin, verfasst, geschrieben von, redaktion, lesezeit, quelle, publié,
        à jour, mots clés, étiquettes, catégorie, auteur, publicado, actualizado, etiquetas, temas, fuente,
        redacción, periodista, pubblicato, aggiornato, geplaatst, gepubliceerd, opublikowano, tagi, źródło,
        опубликовано, автор, теги, источник, 作者, 来源, 编辑, 标签, 기자""",
    "writer": """freelance, journalist, her work, his work, she lives, he lives, she writes, he writes,
        she covers, he covers, years of, follow her, follow him, reach her, reach him, be reached, spare time,
        free time, founder, based in, contributor, graduate of, degree in, schreibt, studierte, lebt in,
        redakteur, journaliste, licenciado, egresado, giornalista, dziennikarz, журналист, 记者""",
    "contact": """@, contact, email, e mail, phone, tel, fax, call us, kontakt, telefon, ansprechpartner,
        pressekontakt, téléphone, teléfono, correo, contato, contatti, контакты, 联系, 电话""",
    "action": """click, tap, here, download, learn more, get started, view all, see all, show more,
        load more, find out, check out, visit, back to, loading, klicken, hier, jetzt, mehr erfahren,
        zurück, cliquez, ici, découvrez, clic, aquí, descarga, clique, aqui, clicca, klik, kliknij, tutaj,
        sprawdź, здесь, подробнее, 点击, 更多""",
    "reader": """you, your, our, us, du, dich, dir, dein, deine, deinen, euch, ihnen, uns, unser, unsere,
        unseren, unserem, unserer, vous, votre, vos, notre, tus, usted, nuestro, nuestra, você, nosso, nossa,
        nostro, nostra, jouw, onze, twój, nasz, nasze, naszego, naszym, ваш, наш, нашем, 您, 我们""",
    "price": "$, €, £, ¥, ₽, ₹, usd, eur, zł, chf, kr, rs, price, preis, prix, precio, cena, цена, 价格",
    "shop": """cart, basket, checkout, wishlist, in stock, of stock, sold out, shipping, delivery, returns,
        buy now, shop now, quick view, sort by, filter, filters, compare, warenkorb, versand, lieferung,
        panier, livraison, carrito, envío, carrello, winkelwagen, koszyka, корзину, 购物""",
    "review": """review, reviews, rating, ratings, rated, stars, verified, helpful, bewertung, avis,
        reseñas, recensioni, opinie, отзывы, 评价""",
}
_IN_NAMES = {
    "related": """related, recommended, similar, teaser, teasers, trending, popular, recent, latest, more,
        readmore, also, next, prev, previous, recirc, outbrain, taboola, yarpp, upsell,
        suggested, crosslink""",
    "share": "share, shares, sharing, sharedaddy, social, socials, follow, addtoany, shariff, likes, print",
    "comments": "comment, respond, reply, replies, disqus, kommentar, comentario, discussion",
    "offer": """newsletter, subscribe, signup, promo, promotion, cta, banner, ad, ads, advert, advertisement,
        sponsor, paywall, donate, donation, optin, affiliate, register, login, werbung""",
    "caption": """caption, figcaption, figure, credit, credits, photo, copyright, legend, gallery, image,
        img, picture, foto, bild, slideshow, video, player""",
    "about": """author, authors, byline, bio, meta, date, time, tags, categories, posted, dateline, autor,
        profile, contact, disclaimer, signature""",
    "menu": "nav, navbar, navigation, menu, breadcrumb, pagination, pager, toc, toolbar, dropdown, submenu",
    "side": "sidebar, aside, side, rail, widget, widgets, footer, secondary, complementary, noprint",
    "overlay": "modal, popup, overlay, dialog, drawer, cookie, cookies, consent, gdpr, tooltip, hidden",
    "lead": "lead, intro, standfirst, dek, subtitle, subhead, summary, abstract, excerpt, chapo, perex, hero",
    "body": "body, entry, prose, richtext, rte, markdown, wysiwyg, story, description",
    "card": "card, cards, tile, product, item, result, listing",
    "filter": "filter, filters, facet, facets, sort, refinement, swatch, variant, cart",
    "review": "review, reviews, rating, testimonial, yotpo, carousel, slider, swiper, slick",
    "answer": "faq, faqs, accordion, question, answer, spec, specs, specification, features",
}
_SLOT_BITS = 16


class Cues:
    def __init__(self, lists: dict[str, str], *, names: bool = False) -> None:
        self.row = {kind: row for row, kind in enumerate(lists)}
        phrases = [(row, one) for row, text in enumerate(lists.values()) for one in text.split(",")]
        words = cut([phrase for _, phrase in phrases], names=names)
        keys = np.where(words.count == 1, *(one[words.place == 0] for one in (words.key, words.pairs())))
        order = keys.argsort(kind="stable")
        self._keys, self._kinds = keys[order], np.array([row for row, _ in phrases])[order]
        # Few words are cues, and this rules out nearly all the others without a search.
        self._possible = np.zeros(1 << _SLOT_BITS, bool)
        self._possible[keys >> (32 - _SLOT_BITS)] = True

    def find(self, words: Words) -> tuple[Floats, Floats]:
        """How often each kind occurs in each text, and the place in each text of its first cue, or 99."""
        keys, texts = np.concatenate([words.key, words.pairs()]), len(words.count)
        maybe = np.flatnonzero(self._possible.take(keys >> (32 - _SLOT_BITS)))
        entry = self._keys.searchsorted(keys[maybe])
        real = self._keys.take(entry, mode="clip") == keys[maybe]
        word = maybe[real] % max(len(words.key), 1)
        owner = words.owner[word]
        counts = np.bincount(self._kinds[entry[real]] * texts + owner, minlength=len(self.row) * texts)
        first = np.full(texts, 99)
        np.minimum.at(first, owner, words.place[word])
        return counts.reshape(-1, texts).astype(np.float64), first.astype(np.float64)


TEXT_CUES, NAME_CUES = Cues(_IN_TEXT), Cues(_IN_NAMES, names=True)

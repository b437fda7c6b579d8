"""Words that shape a question without saying what it is about."""

from forage.core.patterns import regex
from forage.passages.words import fold

_ENGLISH = """
a about an and any are as at be been being but by can could did do does doing for from had has have how
i if in into is it its me my of on or our s should so some t than that the their them then there these they
this those to us was way we were what when where which who whom whose why will with would you your
"""
# Pages seldom ask questions, so rarity alone would make these look important. Any that is also an
# English word or a common identifier is left out.
_ASKING = """
wie wer wen wem wessen wann warum wieso woher wohin wofür womit wodurch welche welcher welches welchen
welchem viele ich kann
qué cuál cuáles quién quiénes cómo cuándo dónde cuánto cuánta cuántos cuántas puedo
quel quelle quels quelles quoi quand combien pourquoi qual quais quem quando onde quantos quantas
quale quali perché quanti quante hoe welke waarom wanneer hoeveel
ce cine când unde câți jak jaki jaka jakie który która które kiedy gdzie dlaczego
ne nedir neydi neden nasıl nerede nereye nereden hangi hangisi hangisidir kimdir kimdi kimin kaç kaçtır
apa siapa bagaimana mengapa kapan berapa
что кто как где когда куда почему зачем сколько какой какая какое какие каких каким каком какого какую
каков какова каково каковы чем чего кого кому кем чей як який яка яке які хто коли чому скільки
τι ποιος ποια ποιο ποιοι ποιες ποιον ποιου ποιους πότε πού πώς γιατί πόσο πόσα πόσοι πόσες πόσους
ما ماذا متى أين كيف لماذا كم هل هو هي أي الذي التي چه چرا چگونه کجا מה מי איך מתי איפה למה כמה
क्या कौन कब कहाँ कहां कैसे क्यों किस किसे किसने किसके किसकी किसका किन कितना कितने कितनी सा सी
무엇 무엇인가요 무엇입니까 누구 누가 언제 어디 어디서 어떻게 어떤 왜 몇
"""
# Those that are several words, or that no space sets apart.
ASKING_PHRASES = regex(
    r"(?i)\bne (?:zaman|kadar)\b|\bkaç tane\b|为什么|為什麼|什么|什麼|多少|如何|怎么|怎麼|怎样|哪[个些里一]?"
    "|ですか|ますか|でしょうか|どのよう[にな]|どうやって|なぜ|(?:인가요|나요|입니까|습니까)(?![가-힣])"
    "|อะไร|ใคร|(?:เมื่อ|เท่า|อย่าง)(?:ไหร่|ไร|ใด)|ที่ไหน|ทำไม"
)
STOP_WORDS = frozenset(fold(_ENGLISH + _ASKING).split())

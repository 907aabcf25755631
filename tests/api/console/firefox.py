"""The console in Debian's Firefox, which Playwright cannot drive, by the verbs of `Console`."""

from selenium.common.exceptions import StaleElementReferenceException
from selenium.webdriver.common.by import By
from selenium.webdriver.support.select import Select
from selenium.webdriver.support.wait import WebDriverWait

from tests.acceptance.support import ADMIN_KEY


class FirefoxConsole:
    def __init__(self, driver, url):
        self.driver, self.url = driver, url
        self._wait = WebDriverWait(driver, 30, 0.1, [StaleElementReferenceException])

    def _find(self, xpath):
        return self._wait.until(lambda driver: driver.find_element(By.XPATH, xpath), xpath)

    def _field(self, label):
        return self._find(f'//*[@id = //label[. = "{label}"]/@for]')

    def sign_in(self):
        self.driver.get(f"{self.url}/")
        self.enter("API key", ADMIN_KEY)
        self.press("Sign in")
        self._find('//button[. = "Sign out"]')
        self.settle()

    def settle(self):
        self._find('//main[@aria-busy = "false"][not(.//*[@aria-busy = "true"])]')
        refusals = [own.text for own in self.driver.find_elements(By.CLASS_NAME, "refusal")]
        assert not refusals, refusals

    def sees(self, text):
        self._find(f'//main[contains(., "{text}") or .//*[@role = "alert"]]')
        self.settle()

    def sees_no(self, text):
        self._find(f'//main[not(contains(., "{text}"))][not(.//*[@aria-disabled])]')

    def follow(self, address):
        self._find(f'//main//a[@href = "#{address}"]').click()

    def unfold(self, title):
        self._find(f'//summary[. = "{title}"]').click()

    def visit(self, entry):
        self._find(f'//header//nav/a[. = "{entry}"]').click()

    def press(self, name):
        self._find(f'//main//*[self::a or self::button][. = "{name}"]').click()

    def enter(self, label, text):
        field = self._field(label)
        field.clear()
        field.send_keys(text)

    def attach(self, path):
        self._field("File").send_keys(str(path))

    def choose(self, label, text):
        Select(self._field(label)).select_by_visible_text(text)
